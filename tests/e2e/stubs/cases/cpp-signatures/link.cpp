#include "link.hpp"

namespace {
int helper(int value) { return value + 1; }
struct Noisy { Noisy() { throw 1; } };
}

namespace net {
inline namespace v2 {

struct Link::Secret { int value = 0; };

class Parser {
public:
    int step(int by);
    int next() { return helper(step(1)); }
};
int Parser::step(int by) { static Noisy noisy; return by; }

Error::Error(int code) : std::runtime_error(std::to_string(code)) {}
Device::Device(Port &port) : port(port) {}
Device::~Device() = default;
Link::Link(Port &port, int id) : Device(port), id(id), spare{1} {}
Link::Link(Link &&other) noexcept : Device(other.port), id(1), spare(2) {}
Link::~Link() {}
Link &Link::operator=(Link &&) noexcept { return *this; }
bool Link::operator==(const Link &) const { return true; }
int &Link::operator[](std::size_t) { return preset; }
Link::operator bool() const { return true; }
Link::Level Link::level(Level wanted) { return wanted; }
int Link::speed() const { return 99; }
int Link::send(int byte) { return byte; }
int Link::send(const std::string &text) { return text.size(); }
int Link::send(const Header &header) noexcept { return header.kind; }
bool Link::receive(Header &into, int *count) { return into.kind == *count; }
std::string Link::name() const & { return "real"; }
std::string Link::name() && { return "real"; }
const std::string &Link::label() const { return title; }
std::unique_ptr<int> Link::take(std::unique_ptr<int> old) { return old; }
std::vector<std::unique_ptr<int>> Link::all() { return {}; }
Port Link::where() const { return spare; }
Port &Link::home() { return spare; }
void Link::each(std::function<void(int)>, void (*)(int), const char (&)[3]) {}
auto Link::mode() -> Mode { return Mode::on; }

int Link::count = 12;
const int Link::limit;
const char *const Link::names[2] = {"a", "b"};
Port Link::fallback(80);
std::string Link::title = "real";

template <> char twice<char>(char value) { return value; }
template long twice<long>(long);
int log(const char *, ...) { return 1; }
int vlog(const char *, va_list) { return 1; }
void panic() { throw 1; }
int operator+(const Port &left, int right) { return left.number + right; }
long undeclared(long value) { return value; }

#ifdef TRACING
int trace_level() { return 1; }
#endif

}
}

extern "C" int from_c(int value) { return value; }
