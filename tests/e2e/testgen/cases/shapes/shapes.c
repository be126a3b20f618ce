#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum mode { OFF, SLOW = 4, FAST };
struct frame { uint32_t magic; struct { int16_t x, y; } at; unsigned urgent : 1; int level : 5; };
struct __attribute__((packed)) wire { char tag; uint32_t value; union { uint8_t low; uint16_t both; }; };
union word { float real; uint32_t bits; };
struct node { int value; struct node *next; };
uint32_t read_register(void);
struct frame read_frame(void);
int threshold = 3;
static int calls;

/* No guess finds these: the constants that they need are not in the source. */
int unlocks(void) { if (read_register() * 7u + 3u == 0xDEADBEEFu) return 1; return 0; }
int is_ours(const struct frame *frame) { if ((frame->magic ^ 0x5A5A5A5Au) * 3u == 0x12345678u) return 1; return 0; }
int heard_ours(void) { if (read_frame().magic * 5u == 0xCAFEF00Du) return 1; return 0; }
int second_is_ours(struct node *list) {
    if (list && list->next && (unsigned)list->next->value * 9u == 0x7654321u) return 1;
    return 0;
}

enum mode faster(enum mode mode, bool allowed) { if (allowed && mode == SLOW) return FAST; return OFF; }
double clamp(double value, float most) { if (value > most) return most; return value / 3; }
long double third(long double value) { return value / 3; }
int is_negative(union word word) { if (word.bits >> 31) return 1; return 0; }
int unpack(struct wire wire) { if (wire.tag == '"' && wire.both == 513) return 1; return 0; }
struct frame moved(struct frame frame) { frame.at.x = 7; frame.level = -3; return frame; }
void split(int value, int *tens, int ones[2]) { *tens = value / 10 + 5; ones[1] = 9; }
const char *greeting(const char *name) { if (!strcmp(name, "a\\\"?")) return "*/ \"hi\"??/\n"; return NULL; }
char *skip_dash(char *text) { if (*text == '-') return text + 1; return text; }
void label(char *out) { strcpy(out, "ok"); }
int apply(int (*twice)(int), int value) { if (twice(value) == 77) return 1; return 0; }
int look_up(struct node *(*find)(void)) { if (find()->value == 8) return 1; return 0; }
void count(int value) { if (value > threshold) calls = 41; }
int ticket(void) { static int last; return ++last; }
int next_ticket(void) { ticket(); return ticket(); }
static int new(int class) { if (class == 5) return 50; return 0; }
int first_byte(FILE *file) { if (fgetc(file) == '#') return 1; return 0; }
void release(struct node *node) { if (node) free(node->next); }
struct node *make(int value) { struct node *node = calloc(1, sizeof *node); node->value = value; return node; }
