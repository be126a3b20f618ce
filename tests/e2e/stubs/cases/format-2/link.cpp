namespace net {
struct Link { int send(int byte); };
int Link::send(int byte) { return byte; }
}
