#include "catalog/hive/connection.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <system_error>
#include <utility>

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "catalog/requests.h"

namespace calve::catalog::hive {
namespace {

// A message starts with the protocol's version and its kind.
constexpr auto kCallHeader = static_cast<int32_t>(0x80010001);
constexpr auto kReplyHeader = static_cast<int32_t>(0x80010002);
constexpr auto kExceptionHeader = static_cast<int32_t>(0x80010003);

// Thrift's own limit.
constexpr size_t kLongestReply = size_t{100} << 20;
constexpr Millis kLongestConnect(30'000);

Error NoAnswer(std::string_view cause) { return {kCatalogUnavailable, "{}", cause}; }

Error NoAnswer(int code) { return NoAnswer(std::generic_category().message(code)); }

// By the first byte that a server sends to a client that does not speak its language.
void RefuseOtherLanguages(char first, const Endpoint& endpoint) {
  constexpr char kSaslBad = 3;
  constexpr char kSaslError = 4;
  constexpr char kTlsAlert = 21;
  if (first == kSaslBad || first == kSaslError || first == kTlsAlert) {
    throw Unsupported(Format("a Hive metastore with {}, such as the one at {}",
                             first == kTlsAlert ? "TLS" : "Kerberos or SASL", endpoint.ToString()));
  }
}

}  // namespace

int16_t Reply::failure() const {
  if (is_undeclared) {
    return kUndeclared;
  }
  return body.ids().empty() ? int16_t{0} : body.ids().front();
}

bool Reply::is_unknown_method() const {
  constexpr int kUnknownMethod = 1;
  return is_undeclared && body[2].number() == kUnknownMethod;
}

// A Java stack trace may follow.
std::string Reply::message() const {
  const std::string& text = (is_undeclared ? body : body[failure()])[1].text();
  std::string line = text.substr(0, text.find("\n\t"));
  std::ranges::replace(line, '\n', ' ');
  return line;
}

Connection::Connection(const Endpoint& endpoint, const Settings& settings)
    : endpoint_(endpoint), timeout_(settings.timeout), is_framed_(settings.is_framed) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> addresses(nullptr, freeaddrinfo);
  if (const int code = getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(),
                                   &wanted, std::out_ptr(addresses));
      code != 0) {
    throw NoAnswer(gai_strerror(code));
  }
  for (const addrinfo* address = addresses.get();; address = address->ai_next) {
    try {
      Open(*address);
      return;
    } catch (const Error&) {
      close(std::exchange(socket_, -1));
      if (address->ai_next == nullptr) {
        throw;
      }
    }
  }
}

Connection::~Connection() { close(socket_); }

void Connection::Open(const addrinfo& address) {
  started_ = std::chrono::steady_clock::now();
  socket_ = socket(address.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (socket_ < 0 ||
      (connect(socket_, address.ai_addr, address.ai_addrlen) != 0 && errno != EINPROGRESS)) {
    throw NoAnswer(errno);
  }
  Wait(POLLOUT, timeout_ == Millis::zero() ? kLongestConnect : std::min(timeout_, kLongestConnect));
  int code = 0;
  socklen_t size = sizeof code;
  if (getsockopt(socket_, SOL_SOCKET, SO_ERROR, &code, &size) != 0 || code != 0) {
    throw NoAnswer(code != 0 ? code : errno);
  }
  const int on = 1;
  setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

Reply Connection::Call(std::string_view method, const Value& arguments) {
  started_ = std::chrono::steady_clock::now();
  std::string message;
  Value::I32(kCallHeader).AppendTo(message);
  Value::Text(method).AppendTo(message);
  Value::I32(++sequence_).AppendTo(message);
  arguments.AppendTo(message);
  if (is_framed_) {
    // A frame is written as a string is.
    Value::Text(std::exchange(message, "")).AppendTo(message);
  }
  Send(message);
  return Receive(method);
}

void Connection::Send(std::string_view bytes) {
  while (!bytes.empty()) {
    if (const ssize_t count = send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL); count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN || errno == EINTR) {
      Wait(POLLOUT, timeout_);
    } else {
      throw NoAnswer(errno);
    }
  }
}

Reply Connection::Receive(std::string_view method) {
  received_.clear();
  taken_ = 0;
  const ByteSource source = [this](size_t count) { return Take(count); };
  const auto next_number = [&] { return Value::Read(WireType::kI32, source).number(); };
  if (is_framed_) {
    next_number();
  }
  const int64_t header = next_number();
  if (header != kReplyHeader && header != kExceptionHeader) {
    RefuseOtherLanguages(received_.front(), endpoint_);
    throw NoAnswer("its reply is not in Thrift's binary protocol");
  }
  if (Value::Read(WireType::kString, source).text() != method || next_number() != sequence_) {
    throw NoAnswer("it replied to another call");
  }
  return {header == kExceptionHeader, Value::Read(WireType::kStruct, source)};
}

std::string_view Connection::Take(size_t count) {
  if (taken_ + count > kLongestReply) {
    throw NoAnswer("its reply is longer than 100 MiB");
  }
  while (received_.size() < taken_ + count) {
    Wait(POLLIN, timeout_);
    std::array<char, size_t{1} << 14> buffer{};
    const ssize_t size = recv(socket_, buffer.data(), buffer.size(), 0);
    if (size > 0) {
      received_.append(buffer.data(), size);
    } else if (size == 0) {
      throw NoAnswer("it closed the connection");
    } else if (errno != EAGAIN && errno != EINTR) {
      throw NoAnswer(errno);
    }
  }
  return std::string_view(received_).substr(std::exchange(taken_, taken_ + count), count);
}

void Connection::Wait(int16_t event, Millis limit) const {
  constexpr int kMillisBetweenChecks = 50;
  pollfd wanted{.fd = socket_, .events = event};
  while (poll(&wanted, 1, kMillisBetweenChecks) <= 0) {
    if (IsOutOfPatience(started_)) {
      throw NoAnswer("the statement was canceled");
    }
    if (limit > Millis::zero() && std::chrono::steady_clock::now() - started_ > limit) {
      throw NoAnswer(Format("no answer came in {} ms", limit.count()));
    }
  }
}

}  // namespace calve::catalog::hive
