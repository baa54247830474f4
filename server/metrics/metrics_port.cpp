#include "server/metrics/metrics_port.hpp"

#include <utility>  // Asio 1.74 needs this first.

#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <thread>

#include "server/network/acceptor.hpp"

namespace teravox {
namespace {

namespace http = boost::beast::http;

/// One request and its answer. A connection that has not ended by its deadline is closed.
struct Scrape {
  boost::asio::ip::tcp::socket socket;
  boost::asio::steady_timer deadline{socket.get_executor(), std::chrono::seconds(10)};
  boost::beast::flat_buffer buffer{16384};
  http::request<http::empty_body> request = {};
  http::response<http::string_body> response = {};

  void close() {
    boost::system::error_code ignored;
    socket.close(ignored);
    deadline.cancel();
  }
};

}  // namespace

struct MetricsPort::Loop {
  /// A further connection pushes the oldest out.
  static constexpr std::size_t most_scrapes = 16;

  Loop(const Address& address, std::function<std::string()> make_page)
      : acceptor(context, address, "--metrics-listen"), page(std::move(make_page)) {
    acceptor.accept([this](boost::asio::ip::tcp::socket socket) { begin(std::move(socket)); });
    thread = std::jthread([this] { context.run(); });
  }

  void begin(boost::asio::ip::tcp::socket socket) {
    const std::shared_ptr<Scrape> scrape(new Scrape{std::move(socket)});
    std::erase_if(scrapes, [](const auto& one) { return one.expired(); });
    if (scrapes.size() >= most_scrapes) {
      scrapes.front().lock()->close();
      scrapes.erase(scrapes.begin());
    }
    scrapes.push_back(scrape);
    scrape->deadline.async_wait([scrape](boost::system::error_code /*error*/) { scrape->close(); });
    http::async_read(scrape->socket, scrape->buffer, scrape->request,
                     [this, scrape](boost::system::error_code error, std::size_t /*bytes*/) {
                       error ? scrape->close() : answer(scrape);
                     });
  }

  void answer(const std::shared_ptr<Scrape>& scrape) const {
    const auto target = scrape->request.target();
    const bool is_known = scrape->request.method() == http::verb::get &&
                          target.substr(0, target.find('?')) == "/metrics";
    http::response<http::string_body>& response = scrape->response;
    response.result(is_known ? http::status::ok : http::status::not_found);
    response.set(http::field::content_type, "text/plain; version=0.0.4; charset=utf-8");
    response.keep_alive(false);
    try {
      response.body() = is_known ? page() : "Only GET /metrics is served here.\n";
    } catch (...) {
      response.result(http::status::internal_server_error);
    }
    response.prepare_payload();
    http::async_write(
        scrape->socket, response,
        [scrape](boost::system::error_code /*error*/, std::size_t /*bytes*/) { scrape->close(); });
  }

  boost::asio::io_context context{1};
  Acceptor acceptor;
  std::function<std::string()> page;
  std::vector<std::weak_ptr<Scrape>> scrapes;
  std::jthread thread;
};

MetricsPort::MetricsPort(const Address& address, std::function<std::string()> page)
    : address_(address), loop_(std::make_unique<Loop>(address, std::move(page))) {
  address_.port = loop_->acceptor.endpoint().port();
}

MetricsPort::~MetricsPort() { loop_->context.stop(); }

}  // namespace teravox
