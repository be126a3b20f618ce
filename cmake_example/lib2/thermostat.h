#ifndef THERMOSTAT_H
#define THERMOSTAT_H

typedef enum { THERMOSTAT_IDLE, THERMOSTAT_HEATING, THERMOSTAT_FAULT } thermostat_state;

thermostat_state thermostat_step(int target_celsius);

/* Sets the heater's power. It may be busy, so this tries up to three times. Returns 0, or -1. */
int thermostat_override(int percent);

#endif
