// A Farkle bot with no dependencies. Improve `decide`.
// To play, run `python3 connect.py ARENA bot.js --name NAME --ladder`, and again after each change.
// To be a web server instead, run `node bot.js [PORT] [HOST]`.

const http = require("node:http");
const readline = require("node:readline");

// Bank once the turn is worth this much, by how many dice the next throw would have.
const BANK_FROM = { 1: 300, 2: 300, 3: 400, 4: 1000, 5: 2500, 6: 10000 };

// Return one of request.legal_actions.
function decide({ state, seat, legal_actions: actions }) {
  const scores = state.players.map((player) => (player.out ? 0 : player.score));
  if (state.phase === "start") {
    // The last player left an offer: start afresh, or piggyback on it.
    const [afresh, piggyback] = actions;
    return piggyback.turn_points >= 500 ? piggyback : afresh;
  }
  if (state.phase === "cross") {
    // Cross the leading rival. The last action is a pass.
    return actions.slice(0, -1).sort((a, b) => scores[b.target] - scores[a.target])[0];
  }

  const bank = actions.find((action) => action.type === "bank"); // Most points first.
  const roll = actions.find((action) => action.type === "roll");
  if (!bank || !roll) return actions[0];
  const total = scores[seat] + bank.turn_points;
  // The final round: only the lead counts.
  if (state.closer !== null) return total > Math.max(...scores) ? bank : roll;
  // BANK_FROM is for games in which a 1 is worth 100. Cosmic dice have no 1, and their points are small.
  const enough = (BANK_FROM[bank.dice_left] * (state.rules.scoring.single[1] || 5)) / 100;
  return total >= state.rules.target || bank.turn_points >= enough ? bank : roll;
}

// You need not change anything below.

function answer(request) {
  if (Array.isArray(request)) return request.map(answer); // A batch.
  try {
    return decide(request) ?? { error: "decide returned nothing." };
  } catch (error) {
    // One bad decision costs a turn. Left uncaught, it would end the program.
    return { error: `decide threw ${error}.`, traceback: error?.stack };
  }
}

if (process.env.FARKLE_PROTOCOL === "lines") {
  // Read one request a line, and print one action a line.
  console.log = console.error; // What you print goes to the log, and is never taken for an action.
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    process.stdout.write(JSON.stringify(answer(JSON.parse(line))) + "\n");
  });
} else {
  const server = http.createServer(async (call, reply) => {
    try {
      const chunks = [];
      for await (const chunk of call) chunks.push(chunk);
      reply.end(JSON.stringify(decide(JSON.parse(Buffer.concat(chunks)))));
    } catch (error) {
      console.error(error);
      reply.writeHead(500).end();
    }
  });
  const [port = 8001, host = "127.0.0.1"] = process.argv.slice(2);
  server.listen(Number(port), host, () => console.log(`Listening on http://${host}:${server.address().port}/`));
}
