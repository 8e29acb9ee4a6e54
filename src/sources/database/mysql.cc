#include "sources/database/mysql.h"

#include <array>
#include <utility>

#include <fcntl.h>
#include <mariadb/errmsg.h>
#include <mariadb/mysql.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <sys/socket.h>

#include "common/shared_library.h"
#include "sources/database/channel.h"
#include "sources/database/mysql_parameters.h"

namespace calve::sources::database {
namespace {

// How MARIADB_TLS starts. Its header, ma_tls.h, includes one that the library does not install.
struct TlsState {
  void* data;
  void* socket;
  SSL* session;
};

struct Client {
  Client() {
    // It would ignore SIGPIPE for the whole process.
    struct sigaction on_pipe{};
    sigaction(SIGPIPE, nullptr, &on_pipe);
    const int status = mysql_server_init(0, nullptr, nullptr);
    sigaction(SIGPIPE, &on_pipe, nullptr);
    Check(status == 0, "MariaDB's client library starts");
  }

  SharedLibrary library{"libmariadb.so.3"};
  CALVE_IMPORT(mysql_close);
  CALVE_IMPORT(mysql_errno);
  CALVE_IMPORT(mysql_error);
  CALVE_IMPORT(mysql_fetch_fields);
  CALVE_IMPORT(mysql_fetch_lengths);
  CALVE_IMPORT(mysql_fetch_row);
  CALVE_IMPORT(mysql_free_result);
  CALVE_IMPORT(mysql_get_socket);
  CALVE_IMPORT(mysql_init);
  CALVE_IMPORT(mysql_next_result);
  CALVE_IMPORT(mysql_num_fields);
  CALVE_IMPORT(mysql_options);
  CALVE_IMPORT(mysql_real_connect);
  CALVE_IMPORT(mysql_real_query);
  CALVE_IMPORT(mysql_server_init);
  CALVE_IMPORT(mysql_sqlstate);
  CALVE_IMPORT(mysql_stmt_affected_rows);
  CALVE_IMPORT(mysql_stmt_bind_param);
  CALVE_IMPORT(mysql_stmt_bind_result);
  CALVE_IMPORT(mysql_stmt_close);
  CALVE_IMPORT(mysql_stmt_error);
  CALVE_IMPORT(mysql_stmt_execute);
  CALVE_IMPORT(mysql_stmt_fetch);
  CALVE_IMPORT(mysql_stmt_fetch_column);
  CALVE_IMPORT(mysql_stmt_field_count);
  CALVE_IMPORT(mysql_stmt_init);
  CALVE_IMPORT(mysql_stmt_param_count);
  CALVE_IMPORT(mysql_stmt_prepare);
  CALVE_IMPORT(mysql_use_result);
  CALVE_IMPORT(SSL_get0_peer_certificate);
  CALVE_IMPORT(SSL_get_verify_result);
  CALVE_IMPORT(X509_check_host);
  CALVE_IMPORT(X509_check_ip_asc);
  CALVE_IMPORT(X509_verify_cert_error_string);
};

const Client& LoadClient() {
  static const Client kClient;
  return kClient;
}

class MySqlConnection final : public Connection {
 public:
  MySqlConnection(const Settings& settings, const Endpoint& endpoint,
                  const CancelCheck& is_canceled)
      : settings_(settings), endpoint_(endpoint), channel_(settings, endpoint, is_canceled) {
    if (handle_ == nullptr) {
      throw std::bad_alloc();
    }
  }

  ~MySqlConnection() override {
    const Call call(this);
    if (result_ != nullptr) {
      // Otherwise the library would read all the rows that are left.
      shutdown(client_.mysql_get_socket(handle_), SHUT_RDWR);
      client_.mysql_free_result(result_);
    }
    client_.mysql_close(handle_);
    if (prepared_ != nullptr) {
      client_.mysql_stmt_close(prepared_);
    }
  }

  void Open() {
    const Call call(this);
    Configure();
    if (client_.mysql_real_connect(
            handle_, endpoint_.host.c_str(), settings_.user ? settings_.user->c_str() : nullptr,
            settings_.password.value_or("").c_str(),
            settings_.database.empty() ? nullptr : settings_.database.c_str(), endpoint_.port,
            nullptr, CLIENT_MULTI_RESULTS) == nullptr) {
      throw Failure();
    }
    channel_.MarkOpen();
    // Under TLS, only a read that would block reaches OnWait.
    const int socket = client_.mysql_get_socket(handle_);
    fcntl(socket, F_SETFL, fcntl(socket, F_GETFL) | O_NONBLOCK);
    // The server must neither give up on a slow reader, nor cut results short.
    Run("SET net_write_timeout = 86400, sql_select_limit = 18446744073709551615");
  }

  std::vector<Column> Describe(const std::string& query) override {
    const TimeZone zone = ZoneOfConnection(*this, settings_.conventions);
    Start(query);
    std::vector<Column> columns;
    if (result_ != nullptr) {
      for (const MYSQL_FIELD& field : std::span(client_.mysql_fetch_fields(result_), row_.size())) {
        columns.push_back(MySqlColumn(field, settings_.conventions, zone));
      }
    }
    Fetch([](Row) { return true; });
    return columns;
  }

  void Start(const std::string& statement) override {
    const Call call(this);
    if (client_.mysql_real_query(handle_, statement.data(), statement.size()) != 0) {
      throw Failure();
    }
    OpenResult();
  }

  bool Fetch(const RowConsumer& consume) override {
    const Call call(this);
    do {
      while (ReadRow()) {
        if (!consume(row_)) {
          return true;
        }
      }
    } while (NextResult());
    return false;
  }

  void Execute(const std::string& statement, std::span<const Parameter> parameters) override {
    if (parameters.empty()) {
      Run(statement);
      return;
    }
    const Call call(this);
    if (statement != prepared_text_) {
      Prepare(statement);
    }
    Check(client_.mysql_stmt_param_count(prepared_) == parameters.size(),
          "Each marker has a parameter");
    MySqlParameters bound(parameters);
    if (client_.mysql_stmt_bind_param(prepared_, bound.bindings()) != 0 ||
        client_.mysql_stmt_execute(prepared_) != 0) {
      throw channel_.Failure(client_.mysql_stmt_error(prepared_));
    }
  }

  SmallResult Query(const std::string& statement, std::span<const std::string> texts) override {
    if (texts.empty()) {
      return {.rows = Run(statement)};
    }
    const plan::DataType type = plan::TypeKind::kString;
    std::vector<Parameter> parameters;
    parameters.reserve(texts.size());
    for (const std::string& text : texts) {
      parameters.push_back({&type, text});
    }
    Execute(statement, parameters);
    if (client_.mysql_stmt_field_count(prepared_) == 0) {
      return {.changed_rows = static_cast<int64_t>(client_.mysql_stmt_affected_rows(prepared_))};
    }
    return {.rows = FetchPrepared()};
  }

  std::string refusal_state() const override {
    const unsigned code = client_.mysql_errno(handle_);
    const bool is_the_clients = code == 0 || (code >= CR_MIN_ERROR && code <= CR_MAX_ERROR) ||
                                (code >= CER_MIN_ERROR && code <= CER_MAX_ERROR);
    const std::string state = is_the_clients ? "" : client_.mysql_sqlstate(handle_);
    // Those of class 08 tell of a connection that ends, whatever became of its statement.
    return state.starts_with("08") ? "" : state;
  }

 private:
  // The library's callbacks take no context, so they find their connection through the thread.
  class Call {
   public:
    explicit Call(MySqlConnection* connection) { calling_ = connection; }

   private:
    PipeSignalBlock block_;
  };

  static int OnWait(my_socket socket, my_bool to_read, int /*timeout*/) {
    return calling_->channel_.Wait(socket, to_read != 0) ? 1 : 0;
  }

  // This runs before the password is sent. The library's own check has no mode that encrypts
  // without verifying, or that ignores the host, and it trusts any server on this machine.
  static int OnHandshake(const TlsState* tls, unsigned /*flags*/) {
    NET& net = calling_->handle_->net;
    calling_->distrust_ = calling_->FindDistrust(tls->session);
    const bool is_trusted = calling_->distrust_.empty();
    net.last_errno = 0;
    net.tls_verify_status = is_trusted ? MARIADB_TLS_VERIFY_OK : MARIADB_TLS_VERIFY_ERROR;
    return is_trusted ? 0 : 1;
  }

  // Why the server cannot be trusted, or nothing.
  std::string FindDistrust(SSL* session) const {
    if (settings_.tls < TlsMode::kVerifyAuthority) {
      return "";
    }
    X509* certificate = client_.SSL_get0_peer_certificate(session);
    if (certificate == nullptr) {
      return "it sent no certificate";
    }
    if (const auto verdict = client_.SSL_get_verify_result(session); verdict != X509_V_OK) {
      return Format("its certificate fails verification against {}: {}", settings_.authorities,
                    client_.X509_verify_cert_error_string(verdict));
    }
    const std::string& host = endpoint_.host;
    if (settings_.tls == TlsMode::kVerifyHost &&
        client_.X509_check_host(certificate, host.data(), host.size(), 0, nullptr) != 1 &&
        client_.X509_check_ip_asc(certificate, host.c_str(), 0) != 1) {
      return Format("its certificate does not match the host name {}", host);
    }
    return "";
  }

  void Set(mysql_option option, const void* value) {
    Check(client_.mysql_options(handle_, option, value) == 0, "The client takes each option");
  }

  void Configure() {
    const unsigned protocol = MYSQL_PROTOCOL_TCP;
    const unsigned sends_files = 0;
    const auto seconds = static_cast<unsigned>((settings_.connect_timeout_millis + 999) / 1000);
    Set(MYSQL_OPT_PROTOCOL, &protocol);
    Set(MYSQL_OPT_LOCAL_INFILE, &sends_files);
    Set(MYSQL_OPT_CONNECT_TIMEOUT, &seconds);
    Set(MYSQL_SET_CHARSET_NAME, "utf8mb4");
    Set(MYSQL_PLUGIN_DIR, (client_.library.folder() / "plugin").c_str());
    Set(MARIADB_OPT_IO_WAIT, reinterpret_cast<const void*>(&OnWait));
    Set(MARIADB_OPT_TLS_VERIFICATION_CALLBACK, reinterpret_cast<const void*>(&OnHandshake));

    // Only the second of these makes the library refuse a server that has no TLS.
    const my_bool tries_tls = settings_.tls >= TlsMode::kPreferred ? 1 : 0;
    const my_bool needs_tls = settings_.tls >= TlsMode::kRequired ? 1 : 0;
    Set(MYSQL_OPT_SSL_ENFORCE, &tries_tls);
    Set(MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &needs_tls);
    if (settings_.tls >= TlsMode::kVerifyAuthority) {
      Set(MYSQL_OPT_SSL_CA, settings_.authorities.c_str());
    } else if (tries_tls != 0) {
      // A folder of none, or else it would parse its default authorities for nothing.
      Set(MYSQL_OPT_SSL_CAPATH, "/dev/null");
    }
    if (tries_tls != 0 && !settings_.certificate.empty()) {
      Set(MYSQL_OPT_SSL_CERT, settings_.certificate.c_str());
      Set(MYSQL_OPT_SSL_KEY,
          (settings_.key.empty() ? settings_.certificate : settings_.key).c_str());
    }
  }

  void Prepare(const std::string& statement) {
    if (prepared_ == nullptr) {
      prepared_ = client_.mysql_stmt_init(handle_);
    }
    if (prepared_ == nullptr) {
      throw std::bad_alloc();
    }
    if (client_.mysql_stmt_prepare(prepared_, statement.data(), statement.size()) != 0) {
      throw channel_.Failure(client_.mysql_stmt_error(prepared_));
    }
    prepared_text_ = statement;
  }

  std::vector<std::vector<std::string>> FetchPrepared() {
    const Call call(this);
    // Enough for a number. A longer value is fetched again, once its length is known.
    constexpr size_t kFirstRoom = 64;
    const unsigned width = client_.mysql_stmt_field_count(prepared_);
    std::vector<std::array<char, kFirstRoom>> buffers(width);
    std::vector<MYSQL_BIND> columns(width);
    for (unsigned i = 0; i < width; ++i) {
      columns[i].buffer_type = MYSQL_TYPE_STRING;
      columns[i].buffer = buffers[i].data();
      columns[i].buffer_length = kFirstRoom;
      columns[i].length = &columns[i].length_value;
      columns[i].is_null = &columns[i].is_null_value;
    }
    Check(client_.mysql_stmt_bind_result(prepared_, columns.data()) == 0, "Each column is bound");
    std::vector<std::vector<std::string>> rows;
    for (int status = 0; (status = client_.mysql_stmt_fetch(prepared_)) != MYSQL_NO_DATA;) {
      if (status != 0 && status != MYSQL_DATA_TRUNCATED) {
        throw channel_.Failure(client_.mysql_stmt_error(prepared_));
      }
      std::vector<std::string>& row = rows.emplace_back();
      for (unsigned i = 0; i < width; ++i) {
        const size_t length = columns[i].is_null_value != 0 ? 0 : columns[i].length_value;
        row.push_back(length <= kFirstRoom ? std::string(buffers[i].data(), length)
                                           : FetchLongValue(i, length));
      }
    }
    return rows;
  }

  std::string FetchLongValue(unsigned column, size_t length) {
    std::string value(length, '\0');
    MYSQL_BIND whole{};
    whole.buffer_type = MYSQL_TYPE_STRING;
    whole.buffer = value.data();
    whole.buffer_length = length;
    if (client_.mysql_stmt_fetch_column(prepared_, &whole, column, 0) != 0) {
      throw channel_.Failure(client_.mysql_stmt_error(prepared_));
    }
    return value;
  }

  // A statement without rows has no result.
  void OpenResult() {
    result_ = client_.mysql_use_result(handle_);
    ThrowIfFailed();
    row_.resize(result_ != nullptr ? client_.mysql_num_fields(result_) : 0);
  }

  bool ReadRow() {
    MYSQL_ROW values = result_ != nullptr ? client_.mysql_fetch_row(result_) : nullptr;
    if (values == nullptr) {
      ThrowIfFailed();
      return false;
    }
    const auto* lengths = client_.mysql_fetch_lengths(result_);
    for (size_t i = 0; i < row_.size(); ++i) {
      row_[i] = {values[i], lengths[i]};
    }
    return true;
  }

  bool NextResult() {
    client_.mysql_free_result(std::exchange(result_, nullptr));
    const int status = client_.mysql_next_result(handle_);
    if (status > 0) {
      throw Failure();
    }
    if (status == 0) {
      OpenResult();
    }
    return status == 0;
  }

  void ThrowIfFailed() const {
    if (client_.mysql_errno(handle_) != 0) {
      throw Failure();
    }
  }

  Error Failure() const {
    return channel_.Failure(distrust_.empty() ? client_.mysql_error(handle_) : distrust_.c_str());
  }

  static inline thread_local MySqlConnection* calling_ = nullptr;

  const Client& client_ = LoadClient();
  const Settings& settings_;
  const Endpoint& endpoint_;
  Channel channel_;
  std::string distrust_;
  MYSQL* handle_ = client_.mysql_init(nullptr);
  MYSQL_RES* result_ = nullptr;
  MYSQL_STMT* prepared_ = nullptr;
  std::string prepared_text_;
  std::vector<std::string_view> row_;
};

}  // namespace

std::unique_ptr<Connection> ConnectToMySql(const Settings& settings, const Endpoint& endpoint,
                                           const CancelCheck& is_canceled) {
  auto connection = std::make_unique<MySqlConnection>(settings, endpoint, is_canceled);
  connection->Open();
  return connection;
}

}  // namespace calve::sources::database
