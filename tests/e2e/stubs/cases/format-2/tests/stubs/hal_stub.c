// 1798901662630139984
// Please, do not change the line above

#ifdef KLEE_MODE
extern void klee_make_symbolic(void *addr, unsigned long long nbytes, const char *name);
#endif
#define UTBOT_STUB_FILE
#include "hal_stub.h"

int hal_read_symbolic;
int hal_read(int port) {
    UTBOT_STUB(hal_read);
#ifdef KLEE_MODE
    static int firstTimeCall = 1;
    if (firstTimeCall == 1) {
        firstTimeCall = 0;
        klee_make_symbolic(&hal_read_symbolic, sizeof(hal_read_symbolic), "hal_read_symbolic");
    }
#endif
    return port + 1;
}
