import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A payment relay that looks right and pays twice. Do not copy it.
 *
 * <p>There is no retry in this file. But when a connection ends before the reply begins,
 * HttpURLConnection sends the POST again by itself. If that second try is refused, it throws
 * ConnectException, and the relay says "not sent" of money that has moved.
 *
 * <p>Usage: java Relay LISTEN_HOST LISTEN_PORT CORE_URL
 */
public final class Relay {
    private static final int CONNECT_MILLIS = 1000;
    private static final int READ_MILLIS = 2000;
    private static final int LARGEST_REPLY = 64 * 1024;
    private static final int HEADER_LENGTH = 64;

    // Messages are held as ISO 8859-1 strings, in which one character is one byte.
    private static final Pattern HEADER =
            Pattern.compile("01(.{8})([A-Za-z0-9]{32})Q.{3}\\d{14} {4}", Pattern.DOTALL);
    private static final Pattern TRANSFER =
            Pattern.compile("(.{14})(.{14})(\\d{15})(.{3})(.{30})", Pattern.DOTALL);
    private static final Map<String, String> REJECTIONS = Map.of(
            "INSUFFICIENT_FUNDS", "B201", "ACCOUNT_NOT_FOUND", "B202", "LIMIT_EXCEEDED", "B203", "VOIDED", "E904");

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final URL transfers;

    private Relay(URL transfers) {
        this.transfers = transfers;
    }

    public static void main(String[] args) throws IOException {
        Relay relay = new Relay(URI.create(args[2] + "/v1/transfers").toURL());
        try (ServerSocket server = new ServerSocket(Integer.parseInt(args[1]), 1024, InetAddress.getByName(args[0]))) {
            while (true) {
                Socket channel = server.accept();
                relay.threads.execute(() -> relay.serve(channel));
            }
        }
    }

    private void serve(Socket channel) {
        try (channel) {
            DataInputStream in = new DataInputStream(channel.getInputStream());
            String length;
            while ((length = read(in, 4)).matches("\\d{4}")) {
                String message = read(in, Integer.parseInt(length));
                reply(channel, message, answer(message));
            }
            reply(channel, "", "E102");
            // Closing with bytes unread sends a reset, which can overtake the reply.
            channel.shutdownOutput();
            channel.setSoTimeout(1000);
            in.readNBytes(LARGEST_REPLY);
        } catch (IOException channelHasGone) {
            // There is nobody left to answer.
        }
    }

    private static String read(DataInputStream in, int length) throws IOException {
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return new String(bytes, ISO_8859_1);
    }

    private static void reply(Socket channel, String request, String codeAndBody) throws IOException {
        String header = request + " ".repeat(HEADER_LENGTH);
        String message = header.substring(0, 42) + "R" + header.substring(43, 60) + codeAndBody;
        channel.getOutputStream().write((zeroPadded(message.length(), 4) + message).getBytes(ISO_8859_1));
    }

    /** Returns the response code, followed by the body if there is one. */
    private String answer(String message) {
        Matcher header = HEADER.matcher(message);
        if (!header.lookingAt()) {
            return "E102";
        }
        if (!header.group(1).equals("TRF00001")) {
            return "E101";
        }
        Matcher body = TRANSFER.matcher(message.substring(HEADER_LENGTH));
        if (!body.matches()) {
            return "E102";
        }
        String guid = header.group(2);
        try {
            String json = "{\"guid\":" + quoted(guid) + ",\"from_account\":" + quoted(body.group(1))
                    + ",\"to_account\":" + quoted(body.group(2)) + ",\"amount\":" + Long.parseLong(body.group(3))
                    + ",\"currency\":" + quoted(body.group(4)) + ",\"memo\":" + quoted(body.group(5)) + "}";
            // The read timeout starts again with every byte, so the whole call needs a limit too.
            return threads.submit(() -> call(guid, json)).get(CONNECT_MILLIS + READ_MILLIS, TimeUnit.MILLISECONDS);
        } catch (CharacterCodingException notUtf8) {
            return "E102";
        } catch (ExecutionException | InterruptedException | TimeoutException error) {
            System.err.println(guid + ": " + error);
            return failedToConnect(error.getCause()) ? "E902" : "E901";
        }
    }

    /** This would mean "not sent", if the library had tried only once. */
    private static boolean failedToConnect(Throwable error) {
        return error instanceof ConnectException
                || error instanceof SocketTimeoutException && "connect timed out".equalsIgnoreCase(error.getMessage());
    }

    private String call(String guid, String json) throws IOException {
        HttpURLConnection core = (HttpURLConnection) transfers.openConnection();
        core.setConnectTimeout(CONNECT_MILLIS);
        core.setReadTimeout(READ_MILLIS);
        core.setRequestMethod("POST");
        core.setRequestProperty("Content-Type", "application/json");
        core.setRequestProperty("X-GUID", guid);
        core.setDoOutput(true);
        try (OutputStream out = core.getOutputStream()) {
            out.write(json.getBytes(UTF_8));
        }
        int status = core.getResponseCode();
        try (InputStream in = status < 400 ? core.getInputStream() : core.getErrorStream()) {
            byte[] body = in == null ? new byte[0] : in.readNBytes(LARGEST_REPLY);
            if (body.length < core.getContentLengthLong() || body.length == LARGEST_REPLY) {
                throw new IOException("the reply is cut short or too long");
            }
            return translate(status, new String(body, ISO_8859_1));
        }
    }

    private static String translate(int status, String json) {
        String result = field(json, "result");
        if (status == 400 || status == 500) {
            return "E500";
        }
        if (status == 422 && !result.isEmpty()) {
            return REJECTIONS.getOrDefault(result, "B299");
        }
        if (status == 200 && result.equals("OK")) {
            String receipt = field(json, "transaction_id") + zeroPadded(Long.parseLong(field(json, "balance")), 15)
                    + field(json, "posted_at").replaceAll("\\D", "").substring(0, 14);
            return receipt.length() == 45 ? "0000" + receipt : "E901";
        }
        // This is how a second style of core says "insufficient funds".
        return status == 200 && field(json, "code").equals("E-17") ? "B201" : "E901";
    }

    /** Returns a string or a number from a flat JSON object, or "". The JDK has no JSON parser. */
    private static String field(String json, String name) {
        Matcher value = Pattern.compile("\"" + name + "\"\\s*:\\s*\"?([^\",}\\s]*)\"?\\s*[,}]").matcher(json);
        return value.find() ? value.group(1) : "";
    }

    /** Turns the bytes of a text field into a JSON string. */
    private static String quoted(String field) throws CharacterCodingException {
        ByteBuffer bytes = ByteBuffer.wrap(field.replaceAll(" +\\z", "").getBytes(ISO_8859_1));
        StringBuilder json = new StringBuilder("\"");
        for (char c : UTF_8.newDecoder().decode(bytes).toString().toCharArray()) {
            json.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : String.valueOf(c));
        }
        return json.append('"').toString();
    }

    private static String zeroPadded(long number, int width) {
        String digits = Long.toString(number);
        return "0".repeat(width - digits.length()) + digits;
    }
}
