/* Scope guards over the record API, for C++11 and later. A guard ends what it began however its
 * scope is left. Each follows the contract of the C calls that it makes, and none throws.
 *
 * Guards belong to the thread that made them, and can be neither copied nor moved. The exception
 * is async_span, which is therefore the one to hold across a co_await. */
#ifndef FLOWPROF_FLOWPROF_HPP
#define FLOWPROF_FLOWPROF_HPP

#include <flowprof/flowprof.h>
#include <flowprof/resources.h>

/* A span from here to the end of the block, on `item` or 0. `name` is a string literal; its stage
 * is declared on the first pass. */
#define FLP_SPAN(name, item)                                                                       \
    static const flp_stage FLP_LOCAL(flp_stage_) = FLP_STAGE_NAMED("" name);                       \
    const ::flp::span FLP_LOCAL(flp_span_)(FLP_LOCAL(flp_stage_), (item))

#define FLP_PASTE(a, b) a##b
#define FLP_EXPAND_AND_PASTE(a, b) FLP_PASTE(a, b)
#define FLP_LOCAL(prefix) FLP_EXPAND_AND_PASTE(prefix, __LINE__)

/* The two builds of each guard have different names, so one program may hold both. */
#ifdef FLOWPROF_DISABLE
#define FLP_GUARDS disabled
#define FLP_STAGE_NAMED(name) 0
#else
#define FLP_GUARDS enabled
#define FLP_STAGE_NAMED(name) flp_declare_stage(name, nullptr)
#endif

namespace flp
{
inline namespace FLP_GUARDS
{

/* Any of the option structs, with its `size` set and every other field at its default. */
template <class Options> Options options() noexcept
{
    Options made = Options();
    made.size = sizeof made;
    return made;
}

namespace detail
{
class pinned
{
  public:
    pinned(const pinned &) = delete;
    pinned &operator=(const pinned &) = delete;

  protected:
    pinned() = default;
    ~pinned() = default;
};

class ends_span : pinned
{
  protected:
    ends_span() = default;
    ~ends_span()
    {
        flp_end();
    }
};
} // namespace detail

/* ---- Spans and waits ---- */

class span : detail::ends_span
{
  public:
    explicit span(flp_stage stage, flp_item item = 0) noexcept
    {
        flp_begin(stage, item);
    }
    span(flp_stage stage, flp_item item, flp_span_kind kind) noexcept
    {
        flp_begin_kind(stage, item, kind);
    }
};

/* A span or another wait in its scope ends it early. */
class wait : detail::pinned
{
  public:
    explicit wait(flp_wait_reason reason, flp_place on = 0) noexcept
    {
        flp_wait(reason, on);
    }
    ~wait()
    {
        flp_resume();
    }
};

/* Move it along with the request. It ends with end(), when it is assigned to, or with its owner. */
class async_span
{
  public:
    async_span() = default;
    explicit async_span(flp_stage stage, flp_item item = 0) noexcept
        : id_(flp_async_begin(stage, item))
    {
    }
    async_span(async_span &&other) noexcept : id_(other.take())
    {
    }
    async_span &operator=(async_span &&other) noexcept
    {
        const flp_async next = other.take();
        end();
        id_ = next;
        return *this;
    }
    ~async_span()
    {
        end();
    }

    void end() noexcept
    {
        flp_async_end(take());
    }

  private:
    flp_async take() noexcept
    {
        const flp_async taken = id_;
        id_ = 0;
        return taken;
    }

    flp_async id_ = 0;
};

/* ---- Resources, as in <flowprof/resources.h> ---- */

class acquire : detail::ends_span
{
  public:
    acquire(const char *url, bool asynchronous) noexcept
        : resource_(flp_acquire_begin(url, asynchronous))
    {
    }

    flp_item resource() const noexcept
    {
        return resource_;
    }

  private:
    flp_item resource_;
};

/* A load or a deployment has failed unless succeed() was called, so an exception fails it. */
class load : detail::pinned
{
  public:
    load(flp_item resource, const char *type) noexcept : resource_(resource)
    {
        flp_load_begin(resource, type);
    }
    ~load()
    {
        flp_load_end(resource_, success_);
    }

    void succeed() noexcept
    {
        success_ = true;
    }

  private:
    flp_item resource_;
    bool success_ = false;
};

class deploy : detail::pinned
{
  public:
    explicit deploy(flp_item resource) noexcept : resource_(resource)
    {
        flp_deploy_begin(resource);
    }
    ~deploy()
    {
        flp_deploy_end(resource_, success_);
    }

    void succeed() noexcept
    {
        success_ = true;
    }

  private:
    flp_item resource_;
    bool success_ = false;
};

class stall : detail::ends_span
{
  public:
    explicit stall(const char *url) noexcept
    {
        flp_stall_begin(url);
    }
};

class iteration : detail::ends_span
{
  public:
    explicit iteration(uint64_t number) noexcept
    {
        flp_iteration_begin(number);
    }
};

class context : detail::ends_span
{
  public:
    context(flp_stage stage, const char *description) noexcept
    {
        flp_context_begin(stage, description);
    }
};

} // namespace FLP_GUARDS
} // namespace flp

#endif
