// Times whole requests, from a caller on loopback to its reply, against one read of the cube.
//   teravox-bench CUBE [CLIENTS [BACKEND]] [--benchmark_filter=REGEX ...]

#include <benchmark/benchmark.h>

#include <algorithm>
#include <iostream>

#include "common/base/stopwatch.hpp"
#include "common/base/text.hpp"
#include "common/host/memory.hpp"
#include "common/protocol/operations/info.pb.h"
#include "kernels/api/device_buffer.hpp"
#include "kernels/cpu/cpu_device.hpp"
#include "tests/local_service.hpp"
#include "viewer/card_check/timed_requests.hpp"

namespace teravox::bench {
namespace {

/// The least time in which all cores read this much memory, a word from each cache line.
double seconds_to_read(Index bytes) {
  ThreadPool pool(usable_cores());
  const auto device = make_cpu_device(pool);
  const DeviceBuffer<std::uint64_t> memory(*device, bytes / 8);
  auto* const words = memory.data();
  std::fill_n(words, bytes / 8, 1);
  double least = 1e9;
  for (int run = 0; run < 15; ++run) {
    const Stopwatch stopwatch;
    pool.for_each_band({0, bytes / 8}, 1 << 20, [words](Range band) {
      std::uint64_t sum = 0;
      for (Index word = band.begin; word < band.end; word += 8) sum += words[word];
      benchmark::DoNotOptimize(sum);
    });
    least = std::min(least, stopwatch.seconds());
  }
  return least;
}

void run(const std::string& path, int clients, const std::string& backend) {
  const LocalService service(clients, std::max(1, usable_cores() / clients), backend);
  Connection connection(service.url());
  Connection other(service.url());
  wire::InfoRequest request;
  request.mutable_cube()->set_path(path);
  request.mutable_cube()->set_no_cache(true);
  wire::InfoReply info;
  connection.call(request, info);
  const double read_seconds = seconds_to_read(info.bytes());
  std::cout << "One read of " << size_text(static_cast<double>(info.bytes())) << ": "
            << 1e3 * read_seconds << " ms\n";

  for (const Case& one : make_cases(connection, other, request.cube(),
                                    {info.shape(0), info.shape(1), info.shape(2)})) {
    const auto measure = [=](benchmark::State& state) {
      one.run();
      const Stopwatch stopwatch;
      for ([[maybe_unused]] const auto iteration : state) {
        const Stopwatch each;
        one.run();
        state.SetIterationTime(each.seconds() / one.requests);
        if (one.kernel_seconds)
          state.counters["kernel_reads"] = {
              state.counters["kernel_reads"] + *one.kernel_seconds / read_seconds,
              benchmark::Counter::kAvgIterations};
      }
      state.counters["reads"] = {stopwatch.seconds() / one.requests / read_seconds,
                                 benchmark::Counter::kAvgIterations};
    };
    benchmark::RegisterBenchmark(one.name.c_str(), measure)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
  }
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace teravox::bench

int main(int argc, char** argv) {
  using namespace teravox;
  benchmark::Initialize(&argc, argv);
  const Index clients = argc > 2 ? parse_integer(argv[2]).value_or(0) : 1;
  if (argc < 2 || argc > 4 || clients < 1 || clients > 1024) {
    std::cerr << "Usage: teravox-bench CUBE [CLIENTS [BACKEND]] [--benchmark_filter=REGEX ...]\n";
    return 2;
  }
  try {
    keep_freed_memory();
    apply_vector_target_setting();
    bench::run(argv[1], static_cast<int>(clients), argc > 3 ? argv[3] : "cpu");
    return 0;
  } catch (...) {
    std::cerr << current_error().what() << '\n';
    return 1;
  }
}
