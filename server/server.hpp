// The life of the server rank, from its first step to its last connection.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "common/base/host_device.hpp"
#include "common/options/storage_options.hpp"
#include "common/protocol/service_url.hpp"
#include "common/transport/transport.hpp"
#include "server/network/listener.hpp"

namespace teravox {

struct ServerSettings {
  Address address;
  TlsSettings tls;
  double idle_timeout_s = 0;       ///< 0 means that there is no timeout.
  std::vector<std::string> roots;  ///< If there are none, any file may be read.
  std::vector<std::string> cubes;  ///< These are loaded before the service is ready.
  std::string output_root;         ///< If it is empty, nothing may be written.
  Index memory_limit = 0;
  StorageOptions storage;
  double patience_s = 30;  ///< A rank that is silent for this long has stopped.
  int lifeline = -1;       ///< A private service ends when this descriptor's other end closes.
  std::optional<Address> metrics_address;

  /// Only a server that teams join has these.
  struct Joining {
    std::optional<Address> address;  ///< The default is a free port on the users' host.
    double team_wait_s = 60;
    std::string launch;
  } joining;
};

struct ServiceUrls {
  ServiceUrl owner;
  ServiceUrl guest;
  std::optional<ServiceUrl> join;
};

/// The calling thread becomes the rank's CPU thread until the service ends. `ready` is called once,
/// on another thread. The clients are told to stop even if this throws.
void run_server(Transport& transport, const ServerSettings& settings,
                const std::function<void(const ServiceUrls&)>& ready);

/// This is like run_server(), for a server whose clients come as teams that join it.
void run_server_for_teams(const ServerSettings& settings,
                          const std::function<void(const ServiceUrls&)>& ready);

}  // namespace teravox
