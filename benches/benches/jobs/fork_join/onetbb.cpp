// The recursions of rust.rs, in both ways that oneTBB can fork and join. onetbb.rs is the other side.

#include <cstddef>
#include <cstdint>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

// `Board` and the serial steps, in steps.rs.
struct Board {
    uint32_t columns, rising, falling, untried;
};
extern "C" bool farvox_bench_split_board(Board *board, Board *other) noexcept;
extern "C" uint64_t farvox_bench_count_placements(const Board *board) noexcept;
extern "C" size_t farvox_bench_sort_or_partition(uint32_t *keys, size_t length) noexcept;

// The calling thread is one of the arena's.
struct Solver {
    tbb::global_control limit;
    tbb::task_arena arena;

    explicit Solver(uint32_t threads)
        : limit(tbb::global_control::max_allowed_parallelism, threads), arena(threads) {}
    virtual ~Solver() = default;

    virtual uint64_t fib(uint32_t n) = 0;
    virtual void quicksort(uint32_t *keys, size_t length) = 0;
    virtual uint64_t queens(Board board) = 0;
};

namespace {

template <bool TASK_GROUPS> struct Recursions final : Solver {
    using Solver::Solver;
    // Without a context to share, every `parallel_invoke` would make and register one.
    tbb::task_group_context context;

    // Either way, `a` runs on this thread at once and `b` may be stolen.
    template <class A, class B> void join(const A &a, const B &b) {
        if constexpr (TASK_GROUPS) {
            // A group's wait resets its context, so groups cannot share one.
            tbb::task_group group;
            group.run(b);
            a();
            group.wait();
        } else {
            tbb::parallel_invoke(b, a, context);
        }
    }

    uint64_t fib(uint32_t n) override {
        if (n < 2) return n;
        uint64_t a, b;
        join([&] { a = fib(n - 1); }, [&] { b = fib(n - 2); });
        return a + b;
    }

    void quicksort(uint32_t *keys, size_t length) override {
        const size_t pivot = farvox_bench_sort_or_partition(keys, length);
        if (pivot == length) return;
        join([&] { quicksort(keys, pivot); }, [&] { quicksort(keys + pivot + 1, length - pivot - 1); });
    }

    uint64_t queens(Board board) override {
        Board other = board;
        if (!farvox_bench_split_board(&board, &other)) return farvox_bench_count_placements(&board);
        uint64_t a, b;
        join([&] { a = queens(board); }, [&] { b = queens(other); });
        return a + b;
    }
};

} // namespace

extern "C" Solver *solver_start(bool uses_task_groups, uint32_t threads) {
    if (uses_task_groups) return new Recursions<true>(threads);
    return new Recursions<false>(threads);
}

extern "C" uint64_t solver_fib(Solver *solver, uint32_t n) {
    return solver->arena.execute([&] { return solver->fib(n); });
}

extern "C" void solver_quicksort(Solver *solver, uint32_t *keys, size_t length) {
    solver->arena.execute([&] { solver->quicksort(keys, length); });
}

extern "C" uint64_t solver_queens(Solver *solver, const Board *board) {
    return solver->arena.execute([&] { return solver->queens(*board); });
}

extern "C" void solver_stop(Solver *solver) { delete solver; }
