// 1798866214807133052
// Please, do not change the line above

#ifdef KLEE_MODE
extern void klee_make_symbolic(void *addr, __SIZE_TYPE__ nbytes, const char *name);
#endif
#define UTBOT_STUB_FILE
#include "heater_stub.h"

int heater_set_power_symbolic;
int heater_set_power(int percent) {
    UTBOT_STUB(heater_set_power);
#ifdef KLEE_MODE
    static int firstTimeCall = 1;
    if (firstTimeCall == 1) {
        firstTimeCall = 0;
        klee_make_symbolic(&heater_set_power_symbolic, sizeof(heater_set_power_symbolic), "heater_set_power_symbolic");
    }
#endif
    if (percent < 0 || percent > 100) {
        return -1;
    }
    return heater_set_power_symbolic;
}
