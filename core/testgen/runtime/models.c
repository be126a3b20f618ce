/* The C library as angr sees it: plain loops, so that paths fork on single bytes and lengths stay concrete.
 * A model only steers the search. No expected value comes from one. */
typedef unsigned long size_t;
typedef unsigned char byte;
/* symbolic.py puts the position in the eight bytes before a stream's text. */
typedef byte FILE;
enum { STREAM_SIZE = 40 };

FILE *stdin, *stdout, *stderr;
void utbot_refuse(void) { __builtin_trap(); }

void *malloc(size_t size) {
    static byte *top = (byte *)0x70000000;
    if (size > 4096) __builtin_trap();
    return top += 8192;
}
void *calloc(size_t count, size_t size) { return malloc(count * size); }
void free(void *block) { (void)block; }

void *memcpy(void *to, const void *from, size_t size) {
    size_t i = 0;
    for (; i + 8 <= size; i += 8) *(long *)((byte *)to + i) = *(const long *)((const byte *)from + i);
    for (; i < size; i++) ((byte *)to)[i] = ((const byte *)from)[i];
    return to;
}
void *memmove(void *to, const void *from, size_t size) { return memcpy(to, memcpy(malloc(size), from, size), size); }
void *realloc(void *old, size_t size) { return old ? memcpy(malloc(size), old, size) : malloc(size); }

void *memset(void *to, int value, size_t size) {
    size_t i = 0;
    for (; i + 8 <= size; i += 8) *(size_t *)((byte *)to + i) = (byte)value * 0x0101010101010101;
    for (; i < size; i++) ((byte *)to)[i] = value;
    return to;
}

int memcmp(const void *a, const void *b, size_t size) {
    for (const byte *x = a, *y = b; size--; x++, y++)
        if (*x != *y) return *x - *y;
    return 0;
}

void *memchr(const void *in, int value, size_t size) {
    for (const byte *at = in; size--; at++)
        if (*at == (byte)value) return (void *)at;
    return 0;
}

size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}

int strncmp(const char *a, const char *b, size_t size) {
    for (; size--; a++, b++)
        if (*a != *b || !*b) return (byte)*a - (byte)*b;
    return 0;
}
int strcmp(const char *a, const char *b) { return strncmp(a, b, -1); }
char *strcpy(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }
char *strcat(char *to, const char *from) { return strcpy(to + strlen(to), from), to; }
char *strdup(const char *text) { return strcpy(malloc(1), text); }

char *strncpy(char *to, const char *from, size_t size) {
    for (size_t i = 0; i < size; i++) to[i] = *from ? *from++ : 0;
    return to;
}

char *strchr(const char *text, int wanted) {
    for (; *text != (char)wanted; text++)
        if (!*text) return 0;
    return (char *)text;
}

char *strstr(const char *text, const char *part) {
    for (size_t length = strlen(part); strncmp(text, part, length); text++)
        if (!*text) return 0;
    return (char *)text;
}

int abs(int value) { return value < 0 ? -value : value; }
int isdigit(int c) { return (unsigned)c - '0' < 10; }
int islower(int c) { return (unsigned)c - 'a' < 26; }
int isupper(int c) { return (unsigned)c - 'A' < 26; }
int isalpha(int c) { return islower(c | 32); }
int isalnum(int c) { return isalpha(c) | isdigit(c); }
int isxdigit(int c) { return isdigit(c) | ((unsigned)(c | 32) - 'a' < 6); }
int isspace(int c) { return (c == ' ') | ((unsigned)c - '\t' < 5); }
int isprint(int c) { return (unsigned)c - ' ' < 95; }
int tolower(int c) { return c + 32 * ((unsigned)c - 'A' < 26); }
int toupper(int c) { return c - 32 * ((unsigned)c - 'a' < 26); }

long strtol(const char *text, char **end, int base) {
    long value = 0, sign = 1;
    if (*text == '-') sign = -1, text++;
    for (; (byte)(*text - '0') < 10; text++) value = value * (base ? base : 10) + (*text - '0');
    if (end) *end = (char *)text;
    return sign * value;
}
unsigned long strtoul(const char *text, char **end, int base) { return strtol(text, end, base); }
long atol(const char *text) { return strtol(text, 0, 10); }
int atoi(const char *text) { return atol(text); }

int fgetc(FILE *stream) {
    long *position = (long *)stream - 1;
    return *position < STREAM_SIZE - 1 ? stream[(*position)++] : -1;
}
int getc(FILE *stream) { return fgetc(stream); }
int getchar(void) { return fgetc(stdin); }

size_t fread(void *to, size_t size, size_t count, FILE *stream) {
    long *position = (long *)stream - 1;
    if (size * count > (size_t)(STREAM_SIZE - 1 - *position)) return 0;
    memcpy(to, stream + *position, size * count);
    *position += size * count;
    return count;
}

char *fgets(char *to, int size, FILE *stream) {
    int length = 0;
    for (int c = 0; length + 1 < size && c != '\n' && (c = fgetc(stream)) >= 0;) to[length++] = c;
    to[length] = 0;
    return length ? to : 0;
}
char *gets(char *to) { return fgets(to, 8, stdin); }
