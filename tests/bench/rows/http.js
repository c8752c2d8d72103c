import { Agent, request } from "node:http";
import { smallJob, startService } from "../../support/service.js";
import { ms, quantile, verdict } from "../measure.js";

// Much less of the time goes to this client than to fetch().
const agent = new Agent({ keepAlive: true });
const call = (url, method, body) =>
  new Promise((resolve, reject) => {
    const collect = (response) => {
      let text = "";
      response.on("data", (piece) => {
        text += piece;
      });
      response.on("end", () => resolve(JSON.parse(text)));
    };
    request(url, { method, agent }, collect).on("error", reject).end(body);
  });

export async function* run() {
  const service = await startService();
  const body = JSON.stringify(smallJob({ resolution: 32 }));
  const [wholes, overheads] = [[], []];
  for (let i = 0; i < 200; i++) {
    const start = performance.now();
    const { id } = await call(`${service.api}/jobs`, "POST", body);
    const { result } = await call(`${service.api}/jobs/${id}?wait=10`, "GET");
    wholes.push((performance.now() - start) / 1e3);
    const phases = Object.values(result.timings).reduce((sum, { median_s }) => sum + median_s, 0);
    overheads.push(wholes.at(-1) - phases);
  }
  agent.destroy();
  await service.stop();
  const row = (time, values) => ({
    time,
    median: ms(quantile(values, 0.5)),
    "95th percentile": ms(quantile(values, 0.95)),
  });
  yield {
    title: "A small job over HTTP, 200 times",
    rows: [row("submit to result", wholes), row("beyond its own phases", overheads)],
    verdict: verdict(quantile(overheads, 0.5) <= 0.005, "at most 5 ms beyond its phases"),
  };
}
