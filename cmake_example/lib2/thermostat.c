#include "thermostat.h"

#include "heater.h"
#include "sensor.h"

#define PERCENT_PER_DEGREE 20

thermostat_state thermostat_step(int target_celsius) {
    reading now = sensor_read();
    int power = now.valid && now.celsius < target_celsius ? (target_celsius - now.celsius) * PERCENT_PER_DEGREE : 0;
    if (heater_set_power(power > 100 ? 100 : power) != 0 || !now.valid) {
        return THERMOSTAT_FAULT;
    }
    return power > 0 ? THERMOSTAT_HEATING : THERMOSTAT_IDLE;
}

int thermostat_override(int percent) {
    for (int attempt = 0; attempt < 3; attempt++) {
        if (heater_set_power(percent) == 0) {
            return 0;
        }
    }
    return -1;
}
