// 1798901662624315174
// Please, do not change the line above

#ifdef KLEE_MODE
extern void klee_make_symbolic(void *addr, unsigned long long nbytes, const char *name);
#endif
#define UTBOT_STUB_FILE
#include "a_stub.h"

int thermostat_samples_since_the_last_calibration = 3;

int plain_symbolic;
int plain(int a) {
    UTBOT_STUB(plain);
#ifdef KLEE_MODE
    static int firstTimeCall = 1;
    if (firstTimeCall == 1) {
        firstTimeCall = 0;
        klee_make_symbolic(&plain_symbolic, sizeof(plain_symbolic), "plain_symbolic");
    }
#endif
    return plain_symbolic;
}

reading thermostat_read_calibrated_temperature_symbolic;
reading thermostat_read_calibrated_temperature(int channel) {
    UTBOT_STUB(thermostat_read_calibrated_temperature);
#ifdef KLEE_MODE
    static int firstTimeCall = 1;
    if (firstTimeCall == 1) {
        firstTimeCall = 0;
        klee_make_symbolic(&thermostat_read_calibrated_temperature_symbolic, sizeof(thermostat_read_calibrated_temperature_symbolic), "thermostat_read_calibrated_temperature_symbolic");
    }
#endif
    { reading mine = {2 * channel}; return mine; }
}

long shelved_symbolic;
long shelved(int c) {
    UTBOT_STUB(shelved);
#ifdef KLEE_MODE
    static int firstTimeCall = 1;
    if (firstTimeCall == 1) {
        firstTimeCall = 0;
        klee_make_symbolic(&shelved_symbolic, sizeof(shelved_symbolic), "shelved_symbolic");
    }
#endif
    return shelved_symbolic;
}

#ifdef UTBOT_HAS_only_on_board_a
int only_on_board_a_symbolic;
int only_on_board_a(void) {
    UTBOT_STUB(only_on_board_a);
#ifdef KLEE_MODE
    static int firstTimeCall = 1;
    if (firstTimeCall == 1) {
        firstTimeCall = 0;
        klee_make_symbolic(&only_on_board_a_symbolic, sizeof(only_on_board_a_symbolic), "only_on_board_a_symbolic");
    }
#endif
    return 5;
}
#endif /* UTBOT_HAS_only_on_board_a */
