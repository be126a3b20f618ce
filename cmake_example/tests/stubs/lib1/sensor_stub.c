// 1798866214778848545
// Please, do not change the line above

#ifdef KLEE_MODE
extern void klee_make_symbolic(void *addr, __SIZE_TYPE__ nbytes, const char *name);
#endif
#define UTBOT_STUB_FILE
#include "sensor_stub.h"

reading sensor_read_symbolic;
reading sensor_read(void) {
    UTBOT_STUB(sensor_read);
#ifdef KLEE_MODE
    static int firstTimeCall = 1;
    if (firstTimeCall == 1) {
        firstTimeCall = 0;
        klee_make_symbolic(&sensor_read_symbolic, sizeof(sensor_read_symbolic), "sensor_read_symbolic");
    }
#endif
    return sensor_read_symbolic;
}
