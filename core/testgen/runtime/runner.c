/* Replays cases, one per line of stdin, each in a child process. replay.py writes and reads the lines.
 * Arguments: a seed for the contents of fresh memory, where 0 gives zeros, and the milliseconds of CPU time that a case may take.
 * Under valgrind, the lines use the socket of memcheck.py, and a dump holds the bits that are unset in place of the data. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/memcheck.h>

enum { EDGES = 1 << 16, MOST_STEPS = 300000, MOST_BYTES = 1 << 24, LONGEST_STRING = 1024, MOST_HANGS = 8 };

extern char __executable_start[];
void __gcov_dump(void) __attribute__((weak));
void *__asan_region_is_poisoned(void *, size_t) __attribute__((weak));
void *__real_malloc(size_t), *__real_realloc(void *, size_t), *__real_calloc(size_t, size_t);

/* Shared with the parent, so that it outlives a crash. */
static struct {
    const char *ending;
    int edge_count, length;
    uint16_t edges[EDGES];
    char dumps[1 << 22];
} *report;
static char *regions[1 << 14], *cursor, seen[EDGES];
static int region_count, fill, measuring, memchecked, probe[2];
static unsigned earlier_errors;
static uintptr_t previous, steps, allocated;

static __attribute__((noreturn)) void finish(const char *ending, int status) {
    report->ending = VALGRIND_COUNT_ERRORS > earlier_errors ? "unset" : ending;
    if (measuring && __gcov_dump) __gcov_dump();
    _exit(status);
}

static void on_abort(int signal) { finish("signal", signal); }
static void on_timer(int signal) { finish("heavy", signal); }
void __wrap_exit(int status) { (void)VALGRIND_CHECK_VALUE_IS_DEFINED(status), finish("exit", status); }
void utbot_refuse(void) { finish("refused", 0); }

void __sanitizer_cov_trace_pc(void) {
    uintptr_t here = (char *)__builtin_return_address(0) - __executable_start;
    uint16_t edge = (previous * 0x9E3779B97F4A7C15 + here) * 0x9E3779B97F4A7C15 >> 48;
    previous = here;
    if (!report) return;
    if (!seen[edge]) seen[edge] = 1, report->edges[report->edge_count++] = edge;
    if (++steps > MOST_STEPS) finish("heavy", 0);
}

/* Not one byte over and over, or two unset values would always be equal. */
static void *soil(volatile char *at, size_t size) {
    static uint32_t noise;
    for (size_t i = 0; i < size && !memchecked; i++) at[i] = fill ? fill ^ (noise = noise * 1664525 + 1013904223) >> 24 : 0;
    return (void *)at;
}

/* Whether a huge allocation succeeds depends on the machine. */
static void spend(size_t size) {
    if (report && (size > MOST_BYTES || (allocated += size) > MOST_BYTES)) finish("heavy", 0);
}

void *__wrap_malloc(size_t size) { return spend(size), soil(__real_malloc(size), size); }
void *__wrap_calloc(size_t n, size_t size) { return spend(n), spend(size), spend(n * size), __real_calloc(n, size); }

void *__wrap_realloc(void *old, size_t size) {
    size_t kept = old ? malloc_usable_size(old) : 0;
    spend(size);
    char *grown = __real_realloc(old, size);
    if (size > kept) soil(grown + kept, size - kept);
    return grown;
}

static uint64_t next(void) { return strtoull(cursor, &cursor, 16); }

static int is_readable(char *at, size_t size) {
    if (__asan_region_is_poisoned && ((uintptr_t)at >> 47 || __asan_region_is_poisoned(at, size))) return 0;
    char byte;
    return at && write(probe[1], at, 1) + write(probe[1], at + size - 1, 1) == 2 &&
           read(probe[0], &byte, 1) + read(probe[0], &byte, 1) == 2;
}

/* A size of zero stands for a string. */
static void dump(char *at, size_t size) {
    if (!size) {
        while (size < LONGEST_STRING && is_readable(at + size, 1) && at[size]) size++;
        size++;
    }
    int readable = report->length + 2 * size + 64 < sizeof report->dumps && is_readable(at, size);
    report->length += sprintf(report->dumps + report->length, " %lx:", (uintptr_t)at);
    for (size_t i = 0; readable && i < size; i++) {
        char byte = memchecked ? -1 : at[i];
        if (memchecked) (void)VALGRIND_GET_VBITS(at + i, &byte, 1);
        report->dumps[report->length++] = "0123456789abcdef"[byte >> 4 & 15];
        report->dumps[report->length++] = "0123456789abcdef"[byte & 15];
    }
}

static FILE *stream(char *text, size_t size) {
    FILE *opened = fmemopen(text, size, "r+");
    setvbuf(opened, NULL, _IONBF, 0);
    return opened;
}

/* With a seed, inputs lie in the opposite order and are barely aligned, which exposes address games. */
static char *fresh(size_t size, size_t alignment, int may_move) {
    static char arena[1 << 16] __attribute__((aligned(4096))), *top = arena + sizeof arena;
    if (!may_move || !fill || __asan_region_is_poisoned || top - arena < (long)(size + 3 * alignment + 64))
        return memset(alignment > 16 ? memalign(alignment, size) : __real_malloc(size), 0, size);
    return top = (char *)((uintptr_t)(top - size - 64 - alignment) & -(2 * alignment)) + alignment;
}

static __attribute__((noinline)) void paint_stack(void) {
    char stack[1 << 15];
    if (fill) soil(stack, sizeof stack);
}

static void step(char operation) {
    uint64_t first = next();
    char *region = operation > 'Z' ? regions[first] : NULL;
    if (operation == 'G') {
        regions[region_count++] = __executable_start + first;
    } else if (operation == 'A') {
        uint64_t alignment = next();
        regions[region_count++] = fresh(first, alignment, next());
    } else if (operation == 'C') {
        paint_stack();
        errno = 0;
        earlier_errors = VALGRIND_COUNT_ERRORS;
        ((void (*)(char **))(__executable_start + first))(regions);
        /* Reading the results back is not the code's doing. */
        VALGRIND_DISABLE_ERROR_REPORTING;
    } else if (operation == 'M' && !memchecked) {
        char folder[32];
        sprintf(folder, "%lu", first);
        setenv("GCOV_PREFIX", folder, 1);
        measuring = 1;
    } else if (operation == 'w') {
        uint64_t bit = next(), bits = next(), value = next();
        for (; bits--; bit++, value >>= 1) region[bit / 8] = (region[bit / 8] & ~(1 << bit % 8)) | (value & 1) << bit % 8;
    } else if (operation == 'p') {
        uint64_t offset = next();
        memcpy(region + offset, &regions[next()], sizeof(char *));
    } else if (operation == 's') {
        uint64_t offset = next();
        char *text = regions[next()];
        FILE *opened = stream(text, next());
        memcpy(region + offset, &opened, sizeof opened);
    } else if (operation == 'd') {
        dump(region, next());
    } else if (operation == 'f') {
        uint64_t offset = next();
        char *target = NULL;
        if (region && is_readable(region + offset, sizeof target)) memcpy(&target, region + offset, sizeof target);
        dump(regions[region_count++] = target, next());
    }
}

static void replay(int errors, long milliseconds) {
    static char nothing[1];
    dup2(errors, 2);
    dup2(open("/dev/null", O_WRONLY), 1);
    close(0);
    stdin = stream(nothing, 1);
    getchar();
    (void)!strtok(nothing, " ");
    (void)!pipe2(probe, O_NONBLOCK);
    signal(SIGABRT, on_abort);
    signal(SIGPROF, on_timer);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000}}, NULL);
    alarm(20);
    while (*cursor > '\n')
        if (*cursor++ != ' ') step(cursor[-1]);
    finish("return", 0);
}

int main(int count, char **arguments) {
    (void)count;
    char *line = NULL, message[2048];
    size_t capacity = 0;
    memchecked = RUNNING_ON_VALGRIND;
    fill = atoi(arguments[1]);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    report = mmap(NULL, sizeof *report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    memset(seen, 0, sizeof seen);
    int errors = open("stderr", O_RDWR | O_CREAT | O_APPEND, 0600), status, hangs = 0;
    printf("\nutbot %lx\n", (uintptr_t)__executable_start);
    fflush(stdout);
    if (memchecked) {
        int channel = atoi(getenv("UNDERSTUDY_CHANNEL"));
        dup2(channel, 0), dup2(channel, 1), close(channel);
    }
    while ((hangs < MOST_HANGS || memchecked) && getline(&line, &capacity, stdin) > 0) {
        cursor = line;
        report->ending = "sanitizer";
        report->edge_count = report->length = 0;
        (void)!ftruncate(errors, 0);
        if (!fork()) replay(errors, atol(arguments[2]));
        wait(&status);
        if (WIFSIGNALED(status)) report->ending = "signal";
        printf("%s %d|", report->ending, WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
        hangs += !strcmp(report->ending, "heavy");
        for (int i = 0; i < report->edge_count; i++) printf(" %d", report->edges[i]);
        printf("|%.*s|", report->length, report->dumps);
        off_t size = lseek(errors, 0, SEEK_END), most = sizeof message;
        ssize_t length = pread(errors, message, most, size > most ? size - most : 0);
        for (ssize_t i = 0; i < length; i++) printf("%02x", message[i] & 255);
        putchar('\n');
        fflush(stdout);
    }
    _exit(0);
}
