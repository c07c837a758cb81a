// Taskflow and oneTBB, in each way that they can run a graph. cpp.rs is the other side.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <taskflow/taskflow.hpp>

// `Work::perform`, in work.rs.
extern "C" void farvox_bench_perform(const void *work, uint32_t job) noexcept;

namespace {

struct Request {
    uint32_t jobs;
    const uint32_t *starts;
    const uint32_t *edges;
    const void *work;
    const std::atomic<bool> *has_body;

    std::span<const uint32_t> dependencies(uint32_t job) const {
        return {edges + starts[job], edges + starts[job + 1]};
    }

    auto body(uint32_t job) const {
        return [this, job]() noexcept {
            if (has_body->load(std::memory_order_relaxed)) farvox_bench_perform(work, job);
        };
    }
};

struct Peer {
    virtual ~Peer() = default;
    virtual void run(const Request &request) = 0;
    // Calls `loop` on a thread that helps while it waits.
    virtual void enter(const std::function<void()> &loop) = 0;
};

// Only its own threads run tasks, so one of them builds the graphs.
struct Taskflow : Peer {
    tf::Executor executor;

    explicit Taskflow(uint32_t threads) : executor(threads) {}

    void enter(const std::function<void()> &loop) override { executor.async([&] { loop(); }).get(); }
};

struct TaskflowGraph : Taskflow {
    using Taskflow::Taskflow;
    tf::Taskflow graph;
    std::vector<tf::Task> tasks;

    void build(const Request &request) {
        for (uint32_t job = 0; job < request.jobs; ++job) {
            tasks.push_back(graph.emplace(request.body(job)));
            for (uint32_t dependency : request.dependencies(job)) tasks[dependency].precede(tasks[job]);
        }
    }

    void run(const Request &request) override {
        build(request);
        executor.corun(graph);
        tasks.clear();
        graph.clear();
    }
};

// Builds its graph in the first run, and keeps it.
struct TaskflowRerun : TaskflowGraph {
    using TaskflowGraph::TaskflowGraph;
    std::optional<Request> kept;

    void run(const Request &request) override {
        if (!kept) build(kept.emplace(request));
        executor.corun(graph);
    }
};

struct TaskflowAsync : Taskflow {
    using Taskflow::Taskflow;
    std::vector<tf::AsyncTask> tasks, before;

    void run(const Request &request) override {
        tf::TaskGroup group = executor.task_group();
        const bool has_edges = request.starts[request.jobs] > 0;
        for (uint32_t job = 0; job < request.jobs; ++job) {
            if (!has_edges) {
                group.silent_async(request.body(job));
                continue;
            }
            for (uint32_t dependency : request.dependencies(job)) before.push_back(tasks[dependency]);
            tasks.push_back(group.silent_dependent_async(request.body(job), before.begin(), before.end()));
            before.clear();
        }
        group.corun();
        tasks.clear();
    }
};

// The calling thread is one of the arena's. The lowest limit holds for the whole process, but every
// contender sets the same one.
struct Tbb : Peer {
    tbb::global_control limit;
    tbb::task_arena arena;

    explicit Tbb(uint32_t threads)
        : limit(tbb::global_control::max_allowed_parallelism, threads), arena(threads) {}

    void enter(const std::function<void()> &loop) override { arena.execute(loop); }
};

using Message = tbb::flow::continue_msg;

// A flow graph of ordinary nodes.
struct Flow {
    tbb::flow::graph graph;
    std::deque<tbb::flow::continue_node<Message>> nodes;
    // No root comes after this many jobs.
    uint32_t roots_end = 0;

    explicit Flow(const Request &request) {
        for (uint32_t job = 0; job < request.jobs; ++job) {
            nodes.emplace_back(graph, [body = request.body(job)](const Message &) { body(); });
            for (uint32_t dependency : request.dependencies(job)) make_edge(nodes[dependency], nodes[job]);
            if (request.dependencies(job).empty()) roots_end = job + 1;
        }
    }

    void run(const Request &request) {
        for (uint32_t job = 0; job < roots_end; ++job)
            if (request.dependencies(job).empty()) nodes[job].try_put({});
        graph.wait_for_all();
    }
};

// A lightweight node runs inside the call that readies it. So that a chain cannot overflow the stack,
// a node that could lie MAX_DEPTH calls deep is an ordinary one.
struct LightFlow {
    static constexpr uint32_t MAX_DEPTH = 64;

    struct Node {
        tbb::flow::receiver<Message> *in;
        tbb::flow::sender<Message> *out;
        uint32_t depth;
    };
    tbb::flow::graph graph;
    std::deque<tbb::flow::continue_node<Message>> ordinary;
    std::deque<tbb::flow::continue_node<Message, tbb::flow::lightweight>> light;
    std::vector<Node> nodes;
    // No root comes after this many jobs.
    uint32_t roots_end = 0;

    explicit LightFlow(const Request &request) {
        nodes.reserve(request.jobs);
        for (uint32_t job = 0; job < request.jobs; ++job) {
            uint32_t depth = 0;
            for (uint32_t dependency : request.dependencies(job)) depth = std::max(depth, nodes[dependency].depth + 1);
            auto add = [&](auto &store) {
                auto &node = store.emplace_back(graph, [body = request.body(job)](const Message &) noexcept { body(); });
                nodes.push_back({&node, &node, depth % MAX_DEPTH});
            };
            depth < MAX_DEPTH ? add(light) : add(ordinary);
            for (uint32_t dependency : request.dependencies(job)) tbb::flow::make_edge(*nodes[dependency].out, *nodes[job].in);
            if (request.dependencies(job).empty()) roots_end = job + 1;
        }
    }

    void run(const Request &request) {
        for (uint32_t job = 0; job < roots_end; ++job)
            if (request.dependencies(job).empty()) nodes[job].in->try_put({});
        graph.wait_for_all();
    }
};

template <class Graph> struct TbbGraph : Tbb {
    using Tbb::Tbb;

    void run(const Request &request) override { Graph(request).run(request); }
};

// Builds its graph in the first run, and keeps it.
template <class Graph> struct TbbRerun : Tbb {
    using Tbb::Tbb;
    std::optional<Request> kept;
    std::optional<Graph> graph;

    void run(const Request &request) override {
        if (!kept) graph.emplace(kept.emplace(request));
        graph->run(request);
    }
};

// A task group under flat lists of dependents and a counter for each job. A task goes on in a loop to
// one job that it makes ready, and spawns the others. With LOOP a parallel loop runs the roots.
template <bool LOOP> struct TbbTasks : Tbb {
    using Tbb::Tbb;
    static constexpr uint32_t NONE = UINT32_MAX;
    std::vector<uint32_t> starts, dependents, waiting;

    // The last dependency to end needs no locked step.
    bool is_ready(uint32_t job) {
        std::atomic_ref count(waiting[job]);
        return count.load(std::memory_order_acquire) == 1 || count.fetch_sub(1, std::memory_order_acq_rel) == 1;
    }

    void follow(tbb::task_group &group, const Request &request, uint32_t first) {
        for (uint32_t job = first, next; job != NONE; job = next) {
            request.body(job)();
            next = NONE;
            for (uint32_t at = starts[job], end = starts[job + 1]; at < end; ++at) {
                const uint32_t dependent = dependents[at];
                if (!is_ready(dependent)) continue;
                if (next == NONE) next = dependent;
                else spawn(group, request, dependent);
            }
        }
    }

    void spawn(tbb::task_group &group, const Request &request, uint32_t job) {
        group.run([this, &group, &request, job] { follow(group, request, job); });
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
        tbb::task_group group;
        using Range = tbb::blocked_range<uint32_t>;
        auto start_roots = [&](const Range &jobs) {
            for (uint32_t job = jobs.begin(); job < jobs.end(); ++job)
                if (request.dependencies(job).empty()) LOOP ? follow(group, request, job) : spawn(group, request, job);
        };
        if (LOOP) tbb::parallel_for(Range(0, request.jobs), start_roots);
        else start_roots(Range(0, request.jobs));
        group.wait();
    }
};

} // namespace

extern "C" void *peer_start(uint32_t kind, uint32_t threads) {
    Peer *peer;
    switch (kind) {
    case 0: peer = new TaskflowGraph(threads); break;
    case 1: peer = new TaskflowAsync(threads); break;
    case 2: peer = new TbbGraph<Flow>(threads); break;
    case 3: peer = new TbbTasks<false>(threads); break;
    case 4: peer = new TbbTasks<true>(threads); break;
    case 5: peer = new TbbGraph<LightFlow>(threads); break;
    case 6: peer = new TaskflowRerun(threads); break;
    case 7: peer = new TbbRerun<Flow>(threads); break;
    default: peer = new TbbRerun<LightFlow>(threads);
    }
    return peer;
}

extern "C" void peer_run(void *peer, const Request *request, uint64_t times) {
    Peer &self = *static_cast<Peer *>(peer);
    self.enter([&] {
        for (uint64_t time = 0; time < times; ++time) self.run(*request);
    });
}

extern "C" void peer_stop(void *peer) { delete static_cast<Peer *>(peer); }
