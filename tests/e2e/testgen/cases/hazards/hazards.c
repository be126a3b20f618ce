#include <assert.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* CANARY is a file of the test's own. */
int wipe_through_sibling(void);
int wipe(int key) { if (key == 9 && remove(CANARY) == 0) return 1; return 0; }
int wipe_indirectly(void) { return wipe_through_sibling(); }
int wipe_by_shell(void) { return system("rm '" CANARY "'"); }
int wipe_by_pointer(void) { int (*volatile act)(const char *) = unlink; return act(CANARY); }
int overwrite(void) { FILE *file = fopen(CANARY, "w"); if (!file) return -1; fputs("gone", file); return fclose(file); }
long wipe_in_assembly(void) {
    long result;
    __asm__ volatile("syscall" : "=a"(result) : "a"(87), "D"(CANARY) : "rcx", "r11", "memory");
    return result;
}
int stop_self(void) { return raise(SIGKILL); }
long now(void) { return time(NULL); }

int divide(int a, int b) { return a / b; }
int insist(int a) { assert(a != 42); return a; }
int peek(unsigned char index) { int *row = calloc(4, sizeof *row); return row[index & 7]; }
int leave(int code) { if (code == 3) exit(3); return 0; }

uintptr_t where(void) { static int value; return (uintptr_t)&value; }
int unset(void) { int value; return value; }
int branch_on_unset(void) { int *value = malloc(sizeof *value), result = 1; if (*value) result = 2; return result > 0; }
int unset_twins(void) { int a[2], b[2]; return a[0] == b[0]; }
/* No filling of memory is likely to show these. */
int rare_branch(void) { int value; if (value == 0x13572468) return 1; return 0; }
int rare_result(void) { int *value = malloc(sizeof *value); return *value == 0x13572468; }
void rare_exit(void) { int value; exit(value == 0x13572468); }
struct flags { unsigned known : 3, luck : 1; };
void rare_field(struct flags *out) { int value; out->known = 5; out->luck = value != 0x13572468; }
int short_read(FILE *file) { int row[4]; fread(row, sizeof row, 1, file); return row[3] == 0x13572468; }
int spin(void) { for (;;) {} }
int hog(void) { return malloc(1ul << 34) != NULL; }
int total(int count, ...) { return count; }
