// 1798870225315996983
// Please, do not change the line above

#ifdef KLEE_MODE
extern void klee_make_symbolic(void *addr, __SIZE_TYPE__ nbytes, const char *name);
#endif
#define UTBOT_STUB_FILE
#include "thermostat_stub.h"

thermostat_state thermostat_step_symbolic;
thermostat_state thermostat_step(int target_celsius) {
    UTBOT_STUB(thermostat_step);
#ifdef KLEE_MODE
    static int firstTimeCall = 1;
    if (firstTimeCall == 1) {
        firstTimeCall = 0;
        klee_make_symbolic(&thermostat_step_symbolic, sizeof(thermostat_step_symbolic), "thermostat_step_symbolic");
    }
#endif
    return thermostat_step_symbolic;
}

int thermostat_override_symbolic;
int thermostat_override(int percent) {
    UTBOT_STUB(thermostat_override);
#ifdef KLEE_MODE
    static int firstTimeCall = 1;
    if (firstTimeCall == 1) {
        firstTimeCall = 0;
        klee_make_symbolic(&thermostat_override_symbolic, sizeof(thermostat_override_symbolic), "thermostat_override_symbolic");
    }
#endif
    return thermostat_override_symbolic;
}
