// 1798871987878987780
// Please, do not change the line above

#ifdef KLEE_MODE
extern void klee_make_symbolic(void *addr, unsigned long long nbytes, const char *name);
#endif
#include "a_stub.h"

int plain_symbolic;
int plain(int a) {
#ifdef KLEE_MODE
    static int firstTimeCall = 1;
    if (firstTimeCall == 1) {
        firstTimeCall = 0;
        klee_make_symbolic(&plain_symbolic, sizeof(plain_symbolic), "plain_symbolic");
    }
#endif
    (void)a;
    return plain_symbolic;
}

int edited_symbolic;
int edited(int b) {
#ifdef KLEE_MODE
    static int firstTimeCall = 1;
    if (firstTimeCall == 1) {
        firstTimeCall = 0;
        klee_make_symbolic(&edited_symbolic, sizeof(edited_symbolic), "edited_symbolic");
    }
#endif
    (void)b;
    return 2 * b; /* mine { */
}

long shelved_symbolic;
long shelved(int c) {
#ifdef KLEE_MODE
    static int firstTimeCall = 1;
    if (firstTimeCall == 1) {
        firstTimeCall = 0;
        klee_make_symbolic(&shelved_symbolic, sizeof(shelved_symbolic), "shelved_symbolic");
    }
#endif
    (void)c;
    return shelved_symbolic;
}
