import java.net.InetSocketAddress;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Hive's own metastore. Its main class would listen on every address, and make no lock tables. */
public class Metastore {
  public static void main(String[] arguments) throws Exception {
    HiveConf settings = new HiveConf();
    TxnDbUtil.prepDb(settings);
    var handler = new HiveMetaStore.HMSHandler("metastore", settings, false);
    var processor = new TUGIBasedProcessor<>(RetryingHMSHandler.getProxy(settings, handler, false));
    var address = new InetSocketAddress(arguments[0], Integer.parseInt(arguments[1]));
    var server =
        new TThreadPoolServer.Args(new TServerSocket(address))
            .processor(processor)
            .transportFactory(new org.apache.hadoop.hive.thrift.TUGIContainingTransport.Factory());
    new TThreadPoolServer(server).serve();
  }
}
