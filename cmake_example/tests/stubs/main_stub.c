// 1798870225334048741
// Please, do not change the line above

#ifdef KLEE_MODE
extern void klee_make_symbolic(void *addr, __SIZE_TYPE__ nbytes, const char *name);
#endif
#define UTBOT_STUB_FILE
#include "main_stub.h"

int main_symbolic;
int main(void) {
    UTBOT_STUB(main);
#ifdef KLEE_MODE
    static int firstTimeCall = 1;
    if (firstTimeCall == 1) {
        firstTimeCall = 0;
        klee_make_symbolic(&main_symbolic, sizeof(main_symbolic), "main_symbolic");
    }
#endif
    return main_symbolic;
}
