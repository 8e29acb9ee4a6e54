#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "catalog/hive/settings.h"
#include "catalog/hive/thrift.h"
#include "common/interruption.h"

struct addrinfo;

namespace calve::catalog::hive {

// What the server answered to a call.
struct Reply {
  // Whether Thrift failed it, as for an exception that the method does not declare.
  bool is_undeclared = false;
  // For those, the message and the kind. Otherwise field 0 is the result, and any other field one
  // of the method's exceptions.
  Value body;

  // The exception's field. Zero after a success, and kUndeclared.
  int16_t failure() const;
  static constexpr int16_t kUndeclared = -1;
  bool is_unknown_method() const;
  // The exception's first line.
  std::string message() const;
};

// One socket to one metastore, for one thread at a time. After an error it can only be destroyed.
// Failures are CATALOG_UNAVAILABLE, with the bare cause as their message.
class Connection {
 public:
  Connection(const Endpoint& endpoint, const Settings& settings);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // Refuses by name a server that answers in SASL or TLS.
  Reply Call(std::string_view method, const Value& arguments);

  const Endpoint& endpoint() const { return endpoint_; }

 private:
  void Open(const addrinfo& address);
  void Send(std::string_view bytes);
  Reply Receive(std::string_view method);
  std::string_view Take(size_t count);
  void Wait(int16_t event, Millis limit) const;

  Endpoint endpoint_;
  Millis timeout_;
  bool is_framed_;
  int socket_ = -1;
  int32_t sequence_ = 0;
  // Of the current call.
  Interruption::Time started_;
  std::string received_;
  size_t taken_ = 0;
};

}  // namespace calve::catalog::hive
