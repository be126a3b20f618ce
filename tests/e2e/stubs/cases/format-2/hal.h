#ifndef HAL_H
#define HAL_H
int hal_read(int port);
#endif
