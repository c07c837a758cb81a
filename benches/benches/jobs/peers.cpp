// Taskflow and oneTBB, each in the two ways that it can run a graph. cpp.rs is the other side.

#include <atomic>
#include <cstdint>
#include <deque>
#include <numeric>
#include <span>
#include <vector>

#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <taskflow/taskflow.hpp>

namespace {

struct Request {
    uint32_t jobs;
    const uint32_t *starts;
    const uint32_t *edges;
    const void *work;
    void (*run)(const void *, uint32_t);

    std::span<const uint32_t> dependencies(uint32_t job) const {
        return {edges + starts[job], edges + starts[job + 1]};
    }

    auto body(uint32_t job) const {
        return [this, job] { run(work, job); };
    }
};

struct Peer {
    virtual ~Peer() = default;
    virtual void run(const Request &request) = 0;
};

struct TaskflowGraph : Peer {
    tf::Executor executor;
    std::vector<tf::Task> tasks;

    explicit TaskflowGraph(uint32_t threads) : executor(threads) {}

    void run(const Request &request) override {
        tf::Taskflow graph;
        tasks.clear();
        for (uint32_t job = 0; job < request.jobs; ++job) {
            tasks.push_back(graph.emplace(request.body(job)));
            for (uint32_t dependency : request.dependencies(job)) tasks[dependency].precede(tasks[job]);
        }
        executor.run(graph).wait();
    }
};

// The graph is built by one of the workers, so that no third thread is at work.
struct TaskflowAsync : Peer {
    tf::Executor executor;
    std::vector<tf::AsyncTask> tasks, before;

    explicit TaskflowAsync(uint32_t threads) : executor(threads) {}

    void build(const Request &request) {
        const bool has_edges = request.starts[request.jobs] > 0;
        for (uint32_t job = 0; job < request.jobs; ++job) {
            if (!has_edges) {
                executor.silent_async(request.body(job));
                continue;
            }
            for (uint32_t dependency : request.dependencies(job)) before.push_back(tasks[dependency]);
            tasks.push_back(executor.silent_dependent_async(request.body(job), before.begin(), before.end()));
            before.clear();
        }
    }

    void run(const Request &request) override {
        executor.silent_async([&] { build(request); });
        executor.wait_for_all();
        tasks.clear();
    }
};

// The calling thread is one of the arena's.
struct Tbb : Peer {
    tbb::global_control limit;
    tbb::task_arena arena;

    explicit Tbb(uint32_t threads)
        : limit(tbb::global_control::max_allowed_parallelism, threads), arena(threads) {}
};

struct TbbFlow : Tbb {
    using Tbb::Tbb;
    using Message = tbb::flow::continue_msg;

    void run(const Request &request) override {
        arena.execute([&] {
            tbb::flow::graph graph;
            std::deque<tbb::flow::continue_node<Message>> nodes;
            for (uint32_t job = 0; job < request.jobs; ++job) {
                nodes.emplace_back(graph, [body = request.body(job)](const Message &) { body(); });
                for (uint32_t dependency : request.dependencies(job)) make_edge(nodes[dependency], nodes[job]);
            }
            for (uint32_t job = 0; job < request.jobs; ++job)
                if (request.dependencies(job).empty()) nodes[job].try_put({});
            graph.wait_for_all();
        });
    }
};

// A task group under flat lists of dependents and a counter for each job.
struct TbbTasks : Tbb {
    using Tbb::Tbb;
    std::vector<uint32_t> starts, dependents, waiting;

    void spawn(tbb::task_group &group, const Request &request, uint32_t job) {
        group.run([this, &group, &request, job] {
            request.body(job)();
            for (uint32_t at = starts[job]; at < starts[job + 1]; ++at)
                if (std::atomic_ref(waiting[dependents[at]]).fetch_sub(1, std::memory_order_acq_rel) == 1)
                    spawn(group, request, dependents[at]);
        });
    }

    void run(const Request &request) override {
        starts.assign(request.jobs + 2, 0);
        dependents.resize(request.starts[request.jobs]);
        waiting.resize(request.jobs);
        for (size_t at = 0; at < dependents.size(); ++at) ++starts[request.edges[at] + 2];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (uint32_t job = 0; job < request.jobs; ++job) {
            waiting[job] = request.dependencies(job).size();
            for (uint32_t dependency : request.dependencies(job)) dependents[starts[dependency + 1]++] = job;
        }
        arena.execute([&] {
            tbb::task_group group;
            for (uint32_t job = 0; job < request.jobs; ++job)
                if (request.dependencies(job).empty()) spawn(group, request, job);
            group.wait();
        });
    }
};

} // namespace

extern "C" void *peer_start(uint32_t kind, uint32_t threads) {
    Peer *peer;
    switch (kind) {
    case 0: peer = new TaskflowGraph(threads); break;
    case 1: peer = new TaskflowAsync(threads); break;
    case 2: peer = new TbbFlow(threads); break;
    default: peer = new TbbTasks(threads);
    }
    return peer;
}

extern "C" void peer_run(void *peer, const Request *request) { static_cast<Peer *>(peer)->run(*request); }

extern "C" void peer_stop(void *peer) { delete static_cast<Peer *>(peer); }
