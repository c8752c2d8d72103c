import { startNats, startWorker } from "../../support/fleet.js";
import { longJob, startService, stop } from "../../support/service.js";
import { ms, times, verdict } from "../measure.js";

const jobCount = 16;

async function timeBatch(service) {
  const start = performance.now();
  const job = longJob({ resolution: 256, repeat: 2 });
  const ids = await Promise.all(Array.from({ length: jobCount }, () => service.submit(job)));
  await Promise.all(ids.map((id) => service.job(id, 300)));
  return (performance.now() - start) / 1e3;
}

export async function* run() {
  const nats = await startNats();
  const service = await startService({ flags: ["--nats", nats.url] });
  const [workers, seconds] = [[], []];
  for (const name of ["one", "two"]) {
    workers.push(await startWorker(nats, service, name));
    seconds.push(Math.min(await timeBatch(service), await timeBatch(service)));
  }
  await Promise.all([
    ...workers.map((worker) => stop(worker)),
    service.stop(),
    stop(nats.child, "SIGKILL"),
  ]);
  const ratio = seconds[0] / seconds[1];
  yield {
    title: `A batch of ${jobCount} jobs on one-thread workers`,
    rows: seconds.map((time, i) => ({ workers: i + 1, time: ms(time) })),
    verdict: verdict(ratio >= 1.8, `${times(ratio)}, target 1.8x`),
  };
}
