#include "connect/service/grpc_server.h"

#include <condition_variable>

#include <openssl/crypto.h>

// This is the only file that includes gRPC, which is slow to compile.
#include <grpcpp/generic/callback_generic_service.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "connect/service/service.h"

namespace calve::connect {
namespace {

// Turns gRPC's callbacks into blocking calls, for one thread. gRPC can be done with it while that
// thread is still within Finish, so they share it.
class Stream : public grpc::ServerGenericBidiReactor {
 public:
  static std::shared_ptr<Stream> Make() {
    auto stream = std::make_shared<Stream>();
    stream->grpc_share_ = stream;
    return stream;
  }

  Call MakeCall(std::string method) {
    return {std::move(method), [this] { return Read(); },
            [this](std::string_view bytes) { return Write(bytes); }, canceled_.get_token()};
  }

  void OnReadDone(bool succeeded) override { Report(succeeded); }
  void OnWriteDone(bool succeeded) override { Report(succeeded); }
  void OnCancel() override { canceled_.request_stop(); }
  void OnDone() override { const std::shared_ptr<Stream> last = std::move(grpc_share_); }

 private:
  std::optional<std::string> Read() {
    grpc::ByteBuffer buffer;
    std::vector<grpc::Slice> slices;
    StartRead(&buffer);
    if (!Await() || !buffer.Dump(&slices).ok()) {
      return std::nullopt;
    }
    std::string bytes;
    bytes.reserve(buffer.Length());
    for (const grpc::Slice& slice : slices) {
      bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
    }
    return bytes;
  }

  bool Write(std::string_view bytes) {
    const grpc::Slice slice(bytes.data(), bytes.size());
    const grpc::ByteBuffer buffer(&slice, 1);
    StartWrite(&buffer);
    return Await();
  }

  void Report(bool succeeded) {
    const std::scoped_lock lock(mutex_);
    outcome_ = succeeded;
    reported_.notify_one();
  }

  bool Await() {
    std::unique_lock lock(mutex_);
    reported_.wait(lock, [this] { return outcome_.has_value(); });
    return *std::exchange(outcome_, std::nullopt);
  }

  std::shared_ptr<Stream> grpc_share_;
  std::stop_source canceled_;
  std::mutex mutex_;
  std::condition_variable reported_;
  std::optional<bool> outcome_;
};

std::shared_ptr<grpc::ServerCredentials> MakeCredentials(const std::optional<TlsIdentity>& tls) {
  if (!tls) {
    return grpc::InsecureServerCredentials();
  }
  grpc::SslServerCredentialsOptions options;
  options.pem_key_cert_pairs.push_back({tls->private_key, tls->certificates});
  return grpc::SslServerCredentials(options);
}

}  // namespace

class GrpcServer::State : public grpc::CallbackGenericService {
 public:
  State(const Endpoint& endpoint, Sessions& sessions, Threads& threads)
      : token_(endpoint.token), sessions_(sessions), threads_(threads) {
    grpc::ServerBuilder builder;
    builder.AddListeningPort(endpoint.address, MakeCredentials(endpoint.tls), &port_);
    // Otherwise a second server on the port would take half of the first one's clients.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.SetMaxReceiveMessageSize(-1);
    builder.RegisterCallbackGenericService(this);
    server_ = builder.BuildAndStart();
    if (!server_) {
      throw Error("CANNOT_LISTEN", "Cannot listen on {}.", endpoint.address)
          .WithHint(
              Format("Check that the address is this machine's and is not in use{}.",
                     endpoint.tls ? ", and that the certificate and its key are a PEM pair" : ""));
    }
  }

  ~State() override { server_->Shutdown(std::chrono::system_clock::now()); }

  int port() const { return port_; }

  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override {
    const std::shared_ptr<Stream> stream = Stream::Make();
    if (!IsAuthorized(*context)) {
      stream->Finish({grpc::StatusCode::UNAUTHENTICATED, "The token is missing or wrong."});
      return stream.get();
    }
    try {
      threads_.Start([this, stream, call = stream->MakeCall(context->method())] {
        const Status status = Answer(call, sessions_, threads_);
        stream->Finish(
            {static_cast<grpc::StatusCode>(status.code), status.message, status.details});
      });
    } catch (const Error& error) {
      stream->Finish({grpc::StatusCode::RESOURCE_EXHAUSTED, error.what()});
    }
    return stream.get();
  }

 private:
  bool IsAuthorized(const grpc::GenericCallbackServerContext& context) const {
    if (!token_) {
      return true;
    }
    const std::string expected = "Bearer " + *token_;
    const auto given = context.client_metadata().find("authorization");
    return given != context.client_metadata().end() && given->second.size() == expected.size() &&
           CRYPTO_memcmp(given->second.data(), expected.data(), expected.size()) == 0;
  }

  std::optional<std::string> token_;
  Sessions& sessions_;
  Threads& threads_;
  int port_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

GrpcServer::GrpcServer(const Endpoint& endpoint, Sessions& sessions, Threads& threads)
    : state_(std::make_unique<State>(endpoint, sessions, threads)) {}

GrpcServer::~GrpcServer() = default;

int GrpcServer::port() const { return state_->port(); }

}  // namespace calve::connect
