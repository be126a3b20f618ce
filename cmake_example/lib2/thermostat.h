#ifndef THERMOSTAT_H
#define THERMOSTAT_H

typedef enum { THERMOSTAT_IDLE, THERMOSTAT_HEATING, THERMOSTAT_FAULT } thermostat_state;

thermostat_state thermostat_step(int target_celsius);

#endif
