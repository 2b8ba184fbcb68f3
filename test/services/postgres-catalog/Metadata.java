import java.sql.*;
import java.util.*;

/** Prints what JDBC's metadata calls answer, one row a line. The argument is the port. */
public class Metadata {
  static void show(String call, ResultSet rows, String... leftOut) throws SQLException {
    ResultSetMetaData columns = rows.getMetaData();
    while (rows.next()) {
      StringJoiner line = new StringJoiner(" ", call + ": ", "");
      for (int at = 1; at <= columns.getColumnCount(); at++) {
        String name = columns.getColumnLabel(at).toLowerCase();
        if (!List.of(leftOut).contains(name)) line.add(name + "=" + rows.getString(at));
      }
      System.out.println(line);
    }
  }

  public static void main(String[] args) throws SQLException {
    String url = "jdbc:postgresql://127.0.0.1:" + args[0] + "/dev?user=admin";
    try (Connection connection = DriverManager.getConnection(url)) {
      DatabaseMetaData meta = connection.getMetaData();
      show("catalogs", meta.getCatalogs());
      show("schemas", meta.getSchemas());
      show("tables", meta.getTables(null, null, "%", new String[] {"TABLE", "VIEW"}));
      show("columns", meta.getColumns(null, "shop", "%o_ders", "%"));
      show("columns", meta.getColumns(null, "shop", "customers", "%"));
      show("columns", meta.getColumns(null, "public", "kinds", "%"));
      show("primary keys", meta.getPrimaryKeys(null, "shop", "orders"));
      show("imported keys", meta.getImportedKeys(null, "public", "Order Lines"));
      show("exported keys", meta.getExportedKeys(null, "shop", "customers"));
      show("indexes", meta.getIndexInfo(null, "shop", "customers", false, true), "pages");
      show("row identifier", meta.getBestRowIdentifier(null, "shop", "orders", 0, true));
      show("privileges", meta.getTablePrivileges(null, "shop", "orders"));
      show("functions", meta.getFunctions(null, "shop", "%"));
      show("procedures", meta.getProcedures(null, "shop", "%"));
      show("types", meta.getTypeInfo());
      System.out.println("schema: " + connection.getSchema());
      System.out.println("longest name: " + (meta.getMaxTableNameLength() >= 63));
      System.out.println("keywords: " + meta.getSQLKeywords().contains("ilike"));
    }
  }
}
