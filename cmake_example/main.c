#include "thermostat.h"

int main(void) {
    return thermostat_step(21) == THERMOSTAT_FAULT;
}
