-- Posts each line of a file in turn, and counts the answers by their status.
local threads = {}
local requests = {}

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  local headers = { ["Content-Type"] = "application/json" }
  for line in io.lines(args[1]) do
    table.insert(requests, wrk.format("POST", nil, headers, line))
  end
  sent, verdicts, statuses = 0, 0, {}
end

function request()
  sent = sent + 1
  return requests[(sent - 1) % #requests + 1]
end

function response(status, _, body)
  statuses[status] = (statuses[status] or 0) + 1
  if status == 200 and body:find('"label"', 1, true) and body:find('"score"', 1, true) then
    verdicts = verdicts + 1
  end
end

function done(summary, latency)
  local thread, errors, counts = threads[1], summary.errors, {}
  for status, count in pairs(thread:get("statuses")) do
    table.insert(counts, string.format('"%d": %d', status, count))
  end
  print(string.format(
    '{"seconds": %f, "sent": %d, "verdicts": %d, "statuses": {%s}, "broken": %d, '
      .. '"p50_ms": %f, "p99_ms": %f}',
    summary.duration / 1e6, thread:get("sent"), thread:get("verdicts"), table.concat(counts, ", "),
    errors.connect + errors.read + errors.write + errors.timeout,
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3))
end
