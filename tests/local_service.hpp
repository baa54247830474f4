// Runs a whole service as threads of this process, for the tests and the benchmark.
#pragma once

#include <future>
#include <thread>

#include "common/protocol/operations/shutdown.pb.h"
#include "common/transport/in_process.hpp"
#include "gpu_client/runtime/device_choice.hpp"
#include "server/server.hpp"
#include "viewer/connection/connection.hpp"

namespace teravox {

class LocalService {
 public:
  LocalService(int clients, int threads, const std::string& backend = "cpu")
      : LocalService(clients, threads, [&](int client) { return choose_device(backend, client); }) {
  }
  LocalService(int clients, int threads, const std::function<DeviceFactory(int client)>& device_of)
      : transports_(make_in_process_transports(clients)) {
    for (int client = 0; client < clients; ++client) {
      ranks_.emplace_back([=, this, device = device_of(client)] {
        run_processing_client(*transports_[rank_of_client(client)], threads, device);
      });
    }
    ranks_.emplace_back([this] {
      run_server(*transports_[server_rank], {},
                 [this](const ServiceUrls& urls) { ready_.set_value(urls.owner); });
    });
    url_ = ready_.get_future().get();
  }
  LocalService(const LocalService&) = delete;
  LocalService& operator=(const LocalService&) = delete;
  ~LocalService() {
    wire::ShutdownReply reply;
    Connection(url_).call(wire::ShutdownRequest(), reply);
  }

  [[nodiscard]] const ServiceUrl& url() const { return url_; }

 private:
  std::vector<std::unique_ptr<Transport>> transports_;
  std::promise<ServiceUrl> ready_;
  std::vector<std::jthread> ranks_;
  ServiceUrl url_;
};

}  // namespace teravox
