#ifndef HEATER_H
#define HEATER_H

/* Returns 0, or -1 if the heater refuses. */
int heater_set_power(int percent);

#endif
