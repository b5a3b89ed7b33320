-- For wrk: posts one body over and over, and checks every reply.
-- Arguments: the body, and a text that each reply must hold.
-- Ends with "outcome: " and either the requests per second or what went wrong.

local threads = {}
local expected

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  wrk.method = "POST"
  wrk.body = args[1]
  wrk.headers["Content-Type"] = "application/json"
  expected = args[2]
end

function response(status, _, body)
  if status ~= 200 or not body:find(expected, 1, true) then
    -- Global, so that `done` can read it from outside this thread.
    wrong_reply = status .. " " .. body
  end
end

local function outcome(summary)
  for _, thread in ipairs(threads) do
    if thread:get("wrong_reply") then
      return "a wrong reply: " .. thread:get("wrong_reply")
    end
  end
  for kind, count in pairs(summary.errors) do
    if count > 0 then
      return count .. " " .. kind .. " errors"
    end
  end
  return summary.requests / (summary.duration / 1e6)
end

function done(summary)
  print("outcome: " .. outcome(summary))
end
