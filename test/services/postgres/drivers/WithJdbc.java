import java.sql.*;
import java.time.*;
import java.util.*;

/** What PostgreSQL's JDBC driver makes of a server, a line at a time. */
public class WithJdbc {
  public static void main(String[] ports) throws Exception {
    for (String port : ports) {
      String url = "jdbc:postgresql://127.0.0.1:" + port + "/dev?user=admin";
      // The second form asks for binary values from the first run.
      for (String form : List.of("", "&prepareThreshold=-1")) {
        try (Connection connection = DriverManager.getConnection(url + form)) {
          use(connection);
        }
      }
      System.out.println("went on");
    }
  }

  static void use(Connection connection) throws Exception {
    DatabaseMetaData catalog = connection.getMetaData();
    print("tables", column(catalog.getTables(null, "public", "%", new String[] {"TABLE"}), "TABLE_NAME"));
    print("columns", column(catalog.getColumns(null, "public", "every_type", "%"), "TYPE_NAME"));

    connection.setAutoCommit(false);
    connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
    PreparedStatement picked =
        connection.prepareStatement("SELECT id FROM every_type WHERE big > ? AND id = ANY(?) ORDER BY id");
    picked.setLong(1, 1L << 53);
    picked.setArray(2, connection.createArrayOf("int4", new Integer[] {0, 1, 2}));
    print("picked", column(picked.executeQuery(), "id"));

    List<List<Object>> rows = rows(connection, "every_type");
    for (List<Object> row : rows) print("every type", shown(row));
    String marks = String.join(", ", Collections.nCopies(rows.get(0).size(), "?"));
    PreparedStatement insert = connection.prepareStatement("INSERT INTO twin VALUES (" + marks + ")");
    for (List<Object> row : rows) {
      for (int at = 0; at < row.size(); at++) {
        if (row.get(at) instanceof String) insert.setObject(at + 1, row.get(at), Types.OTHER);
        else insert.setObject(at + 1, row.get(at));
      }
      insert.addBatch();
    }
    print("inserted", Arrays.toString(insert.executeBatch()));
    for (List<Object> row : rows(connection, "twin")) print("sent back", shown(row));

    try {
      connection.createStatement().executeQuery("SELECT 1 / (id - 1) FROM every_type");
    } catch (SQLException error) {
      print("error", error.getSQLState());
    }
    connection.rollback();
  }

  static List<List<Object>> rows(Connection connection, String table) throws Exception {
    PreparedStatement select = connection.prepareStatement("SELECT * FROM " + table + " ORDER BY id");
    select.setFetchSize(3);
    ResultSet result = select.executeQuery();
    List<List<Object>> rows = new ArrayList<>();
    while (result.next()) {
      List<Object> row = new ArrayList<>();
      for (int at = 1; at <= result.getMetaData().getColumnCount(); at++) {
        row.add(
            switch (result.getMetaData().getColumnTypeName(at)) {
              case "date" -> result.getObject(at, LocalDate.class);
              case "time" -> result.getObject(at, LocalTime.class);
              case "timestamp" -> result.getObject(at, LocalDateTime.class);
              case "timestamptz" -> result.getObject(at, OffsetDateTime.class);
              default -> result.getObject(at);
            });
      }
      rows.add(row);
    }
    return rows;
  }

  static String shown(List<Object> row) throws Exception {
    Object[] values = row.toArray();
    for (int at = 0; at < values.length; at++) {
      if (values[at] instanceof Array array) values[at] = array.getArray();
    }
    return Arrays.deepToString(values);
  }

  static List<String> column(ResultSet result, String name) throws Exception {
    List<String> values = new ArrayList<>();
    while (result.next()) values.add(result.getString(name));
    return values;
  }

  static void print(String label, Object value) {
    System.out.println(label + " " + value);
  }
}
