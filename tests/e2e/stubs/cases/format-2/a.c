typedef struct { int celsius; } reading;
int thermostat_samples_since_the_last_calibration = 3;
int plain(int a) { return a; }
reading thermostat_read_calibrated_temperature(int channel) { reading r = {channel}; return r; }
long shelved(int c) { return c; }
#ifdef BOARD_A
int only_on_board_a(void) { return 1; }
#endif
