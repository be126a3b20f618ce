#include <cassert>
#include <cstdio>

#include "link_stub.hpp"

using namespace net;

int main(int count, char **) {
    Port port(5);
    Link link(port, 1);
    if (count > 1) return link.where().number;
    assert(&link.port == &port && link.sum() == 7 && Link::count == 12 && Link::title.empty());
    assert(UTBOT_CALL(net_Link_ctor_Port_ref_int, 0).id == 1);

    UTBOT_RETURNS(net_Link_send_int, 1, 2);
    net_Link_send_const_string_ref_symbolic = 3;
    assert(link.send(8) == 1 && link.send(9) == 2 && link.send(0) == 0 && link.send("text") == 3);
    assert(UTBOT_CALL(net_Link_send_int, 1).byte == 9 && UTBOT_CALL(net_Link_send_int, 1).self == &link);
    link.send(Header{4, 6});
    assert(UTBOT_LAST_CALL(net_Link_send_const_Header_ref).header.length == 6);

    Header wanted{1, 2}, got{};
    UTBOT_WRITES(net_Link_receive, into, &wanted);
    assert(!link.receive(got, nullptr) && got.length == 2);

    net_Link_speed_symbolic = 115200;
    assert(static_cast<Device &>(link).speed() == 115200);
    net_Link_operator_eq_symbolic = true;
    assert(link == link && !link && &(link = Link(port, 2)) == &link);
    assert(net_Link_dtor_stub.calls == 1);

    net_Link_name_void_const_ref_symbolic = "a name too long to be kept inside the string";
    UTBOT_RETURNS(net_Link_name_void_const_ref, "first");
    assert(link.name() == "first" && link.name() == link.name() && link.name().size() > 20);

    int cell = 0, other = 0;
    net_Link_operator_index_symbolic = cell;
    UTBOT_RETURNS(net_Link_operator_index, other);
    assert(&link[0] == &other && &link[0] == &cell && link.label().empty());

    net_Link_take_symbolic = std::unique_ptr<int>(new int(4));
    assert(*link.take(nullptr) == 4 && !link.take(nullptr));
    net_Link_take_stub.handler = [](Link *, std::unique_ptr<int> old) { return old; };
    assert(*link.take(std::unique_ptr<int>(new int(6))) == 6);
    net_Link_all_symbolic = std::vector<std::unique_ptr<int>>(2);
    assert(link.all().size() == 2);

    net_Link_where_symbolic = Port(3);
    from_c_symbolic = 11;
    assert(link.where().number == 3 && from_c(0) == 11);

    utbot_reset();
    assert(link.name().empty() && !link.speed() && !net_Link_send_int_stub.calls && &link[0] != &cell);
    std::puts("done");
}
