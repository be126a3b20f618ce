#pragma once
#include <cstdarg>
#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace net {
inline namespace v2 {

struct Port {
    explicit Port(int number) : number(number) {}
    int number;
};
struct Header { int kind, length; };
enum class Mode { off, on };

struct Error : std::runtime_error {
    explicit Error(int code);
};

struct Device {
    explicit Device(Port &port);
    virtual ~Device();
    virtual int speed() const = 0;
    Port &port;
};

class Link : public Device {
    struct Secret;
    enum Level { low };
    std::unique_ptr<Secret> secret;
    const int id;
    Port spare;
    int preset = 7;
    char bytes[4];
    Level level(Level wanted);

public:
    Link(Port &port, int id);
    Link(Link &&other) noexcept;
    ~Link() override;
    Link &operator=(Link &&other) noexcept;
    bool operator==(const Link &other) const;
    int &operator[](std::size_t index);
    explicit operator bool() const;
    int speed() const override;
    int send(int byte);
    int send(const std::string &text);
    int send(const Header &header) noexcept;
    bool receive(Header &into, int *count);
    std::string name() const &;
    std::string name() &&;
    const std::string &label() const;
    std::unique_ptr<int> take(std::unique_ptr<int> old);
    std::vector<std::unique_ptr<int>> all();
    Port where() const;
    Port &home();
    void each(std::function<void(int)> visit, void (*done)(int), const char (&tag)[3]);
    static Mode mode();
    int sum() const { return id + preset + bytes[0]; }

    static int count;
    static const int limit = 3;
    static const char *const names[2];
    static Port fallback;
    static std::string title;
};

template <class T> T twice(T value) { return value + value; }
template <> char twice<char>(char value);
int log(const char *format, ...);
int vlog(const char *format, va_list rest);
[[noreturn]] void panic();
int operator+(const Port &left, int right);

}
}

extern "C" int from_c(int value);
