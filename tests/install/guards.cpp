/* Uses every guard of <flowprof/flowprof.hpp>, and leaves some by an exception. */
#include <flowprof/flowprof.hpp>

#include <type_traits>
#include <utility>

static_assert(!std::is_move_constructible<flp::span>::value, "it would end twice");
static_assert(!std::is_move_constructible<flp::wait>::value, "it would end twice");
static_assert(!std::is_copy_constructible<flp::async_span>::value, "it would end twice");
static_assert(std::is_nothrow_move_constructible<flp::async_span>::value, "containers move it");

namespace
{

struct failure {
};

void run_frame(flp_stream uploads, bool fails)
{
    FLP_SPAN("frame", 0);
    FLP_SPAN("physics", 0);
    if (fails)
        throw failure();
    const flp::wait waiting(FLP_WAIT_FULL, uploads);
}

void submit(flp_stage gpu, flp::async_span &in_flight)
{
    flp::async_span request(gpu);
    in_flight = std::move(request);
    FLP_SPAN("submit", 0);
}

void fetch(const char *url, bool readable, bool fits)
{
    const flp::acquire request(url, false);
    {
        flp::load loading(request.resource(), "mesh");
        if (!readable)
            throw failure();
        loading.succeed();
    }
    flp::deploy deploying(request.resource());
    if (!fits)
        throw failure();
    deploying.succeed();
}

template <class Function> int fails(Function function)
{
    try {
        function();
    } catch (const failure &) {
        return 1;
    }
    return 0;
}

} // namespace

int main()
{
    auto opts = flp::options<flp_stream_opts>();
    opts.capacity = 3;
    const flp_stream uploads = flp_declare_stream("uploads", &opts);
    run_frame(uploads, false);
    int failures = fails([&] { run_frame(uploads, true); });

    const flp_stage gpu = flp_declare_stage("gpu", nullptr);
    {
        flp::async_span in_flight;
        submit(gpu, in_flight);
        submit(gpu, in_flight);
        const flp::async_span last(std::move(in_flight));
    }
    {
        const flp::span closing(gpu, 0, FLP_SPAN_CLOSE);
    }

    const flp::iteration turn(7);
    const flp::context scene(flp_declare_stage("scene", nullptr), "lobby");
    fetch("good.mesh", true, true);
    failures += fails([] { fetch("unreadable.mesh", false, true); });
    failures += fails([] { fetch("too-big.mesh", true, false); });
    const flp::stall stalled("good.mesh");
    return failures != 3;
}
