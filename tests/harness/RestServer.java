// The package gives access to the routes and the JSON mapper of Iceberg's own REST server.
package org.apache.iceberg.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.util.Pair;

/**
 * Serves Iceberg's RESTCatalogAdapter, as its test fixture does, but on loopback and without Jetty.
 *
 * <p>The arguments are a port and a folder. A path's first segment holds the properties of a JDBC
 * catalog as a form, so each test has a catalog of its own.
 */
public final class RestServer {
  private final Map<String, RESTCatalogAdapter> adapters = new ConcurrentHashMap<>();
  private final String folder;

  private RestServer(String folder) {
    this.folder = folder;
  }

  public static void main(String[] arguments) throws IOException {
    int port = Integer.parseInt(arguments[0]);
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 256);
    server.createContext("/", new RestServer(arguments[1])::serve);
    server.setExecutor(Executors.newCachedThreadPool());
    server.start();
  }

  private RESTCatalogAdapter open(String form) {
    Map<String, String> properties = new HashMap<>(RESTUtil.decodeFormData(form));
    properties.put("uri", "jdbc:sqlite:" + folder + "/" + UUID.randomUUID() + "?synchronous=OFF");
    properties.put("clients", "1");
    properties.put("jdbc.schema-version", "V1");
    properties.put("jdbc.strict-mode", "true");
    JdbcCatalog catalog = new JdbcCatalog();
    catalog.setConf(new Configuration());
    catalog.initialize("backend", properties);
    return new RESTCatalogAdapter(catalog);
  }

  private void serve(HttpExchange exchange) throws IOException {
    Object reply;
    int status;
    try {
      reply = answer(exchange);
      status = reply == null ? 204 : 200;
    } catch (RuntimeException | IOException exception) {
      ErrorResponse.Builder builder = ErrorResponse.builder();
      RESTCatalogAdapter.configureResponseFromException(exception, builder);
      ErrorResponse error = builder.build();
      reply = error;
      status = error.code();
    }
    try (exchange) {
      if (reply == null || exchange.getRequestMethod().equals("HEAD")) {
        exchange.sendResponseHeaders(status, -1);
        return;
      }
      byte[] body = RESTObjectMapper.mapper().writeValueAsBytes(reply);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private Object answer(HttpExchange exchange) throws IOException {
    URI target = exchange.getRequestURI();
    String[] parts = target.getRawPath().substring(1).split("/", 2);
    HTTPRequest.HTTPMethod method = HTTPRequest.HTTPMethod.valueOf(exchange.getRequestMethod());
    String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    Pair<Route, Map<String, String>> found = Route.from(method, parts[1]);
    if (found == null) {
      throw new IllegalArgumentException("No route for " + method + " " + parts[1]);
    }
    Route route = found.first();
    Map<String, String> variables = new HashMap<>(found.second());
    if (target.getRawQuery() != null) {
      variables.putAll(RESTUtil.decodeFormData(target.getRawQuery()));
    }
    ImmutableHTTPRequest.Builder request =
        ImmutableHTTPRequest.builder().baseUri(URI.create("/")).method(method).path(parts[1]);
    if (route.requestClass() != null) {
      request.body(RESTObjectMapper.mapper().readValue(body, route.requestClass()));
    }
    return adapters
        .computeIfAbsent(parts[0], this::open)
        .handleRequest(route, variables, request.build(), route.responseClass(), headers -> {});
  }
}
