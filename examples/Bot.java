// A Farkle bot for Java 11 or later, with no libraries and no build step. Improve `decide`.
// To play, run `python3 connect.py ARENA Bot.java --name NAME --ladder`, and again after each change.

import java.io.*;
import java.util.*;

public class Bot {
    // Bank once the turn is worth this much, by how many dice the next throw would have.
    static final Map<Integer, Integer> BANK_FROM = Map.of(1, 300, 2, 300, 3, 400, 4, 1000, 5, 2500, 6, 10000);

    // Return one of the request's legal actions.
    static Json decide(Json request) {
        Json state = request.get("state"), rules = state.get("rules");
        List<Json> actions = request.get("legal_actions").items();
        List<Integer> scores = new ArrayList<>();
        for (Json player : state.get("players").items()) {
            scores.add(player.get("out").isTrue() ? 0 : player.get("score").number());
        }
        if (state.get("phase").text().equals("start")) {
            // The last player left an offer: start afresh, or piggyback on it.
            Json afresh = actions.get(0), piggyback = actions.get(1);
            return piggyback.get("turn_points").number() >= 500 ? piggyback : afresh;
        }
        if (state.get("phase").text().equals("cross")) {
            // Cross the leading rival. The last action is a pass.
            List<Json> crosses = actions.subList(0, actions.size() - 1);
            return Collections.max(crosses, Comparator.comparing(one -> scores.get(one.get("target").number())));
        }

        Json bank = first(actions, "bank"), roll = first(actions, "roll"); // Most points first.
        if (bank == null || roll == null) return actions.get(0);
        int points = bank.get("turn_points").number();
        int total = scores.get(request.get("seat").number()) + points;
        // The final round: only the lead counts.
        if (!state.get("closer").isNull()) return total > Collections.max(scores) ? bank : roll;
        // BANK_FROM is for games in which a 1 is worth 100. Cosmic dice have no 1, and their points are small.
        int one = rules.get("scoring").get("single").get("1").number();
        double enough = BANK_FROM.get(bank.get("dice_left").number()) * (one > 0 ? one : 5) / 100.0;
        return total >= rules.get("target").number() || points >= enough ? bank : roll;
    }

    static Json first(List<Json> actions, String type) {
        for (Json action : actions) {
            if (action.get("type").text().equals(type)) return action;
        }
        return null;
    }

    // You need not change anything below. It reads one request a line, and prints one action a line.
    public static void main(String[] arguments) throws IOException {
        PrintStream replies = System.out;
        System.setOut(System.err); // What you print goes to the log, and is never taken for an action.
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            replies.println(answer(new Json(line, 0)));
            replies.flush();
        }
    }

    static String answer(Json request) {
        if (request.isList()) { // A batch.
            StringJoiner answers = new StringJoiner(",", "[", "]");
            for (Json one : request.items()) answers.add(answer(one));
            return answers.toString();
        }
        try {
            return decide(request).toString();
        } catch (RuntimeException error) {
            // One bad decision costs a turn. Left uncaught, it would end the program.
            String trace = "";
            for (StackTraceElement frame : error.getStackTrace()) {
                if (frame.getMethodName().equals("answer")) break;
                trace += "  at " + frame + "\n";
            }
            return "{\"error\": " + quote("decide threw " + error) + ", \"traceback\": " + quote(trace) + "}";
        }
    }

    static String quote(String text) {
        String escaped = text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
        return '"' + escaped.replaceAll("[^ -~]", "?") + '"';
    }
}

// One value of a request, since Java has no JSON reader of its own. Printing a value shows its JSON.
class Json {
    private final String line;
    private final int start;
    private int end;
    private final List<Json> items = new ArrayList<>();
    private final Map<String, Json> fields = new HashMap<>();

    Json get(String field) {
        if (!fields.containsKey(field)) throw new NoSuchElementException("There is no " + field + " in " + this);
        return fields.get(field);
    }

    boolean has(String field) { return fields.containsKey(field); }
    List<Json> items() { return items; }
    int number() { return Integer.parseInt(toString()); }
    String text() { return line.substring(start + 1, end - 1); }
    boolean isTrue() { return toString().equals("true"); }
    boolean isNull() { return toString().equals("null"); }
    boolean isList() { return line.charAt(start) == '['; }
    @Override public String toString() { return line.substring(start, end); }

    // Reads the first value in the line at or after `from`.
    Json(String line, int from) {
        this.line = line;
        start = end = skipSeparators(from);
        char first = line.charAt(end++);
        if (first == '[' || first == '{') {
            while ("]}".indexOf(line.charAt(skipSeparators(end))) < 0) {
                if (first == '[') items.add(next());
                else fields.put(next().text(), next());
            }
            end = skipSeparators(end) + 1;
        } else if (first == '"') {
            while (line.charAt(end) != '"') end += line.charAt(end) == '\\' ? 2 : 1;
            end++;
        } else {
            while (" ,]}".indexOf(line.charAt(end)) < 0) end++;
        }
    }

    private Json next() {
        Json value = new Json(line, end);
        end = value.end;
        return value;
    }

    private int skipSeparators(int at) {
        while (" ,:".indexOf(line.charAt(at)) >= 0) at++;
        return at;
    }
}
