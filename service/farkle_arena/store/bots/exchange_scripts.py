"""The exchange's Lua. It only moves calls and notes when: `ConnectedBot` judges them. Times are in seconds.

A call is a hash named by the digest in its id, so a call that is made again finds what became of the earlier
one. Its `state` goes from `waiting` to `handed` to `answered`, or from `handed` to `lost` to `late`.
"""

from farkle_arena.bots.terms import DEFAULT_VERSION
from farkle_arena.store.core import keys

ABSENT_SECONDS = 2.0  # Without a poll, or past a deadline without an answer.
MOST_POLLS = 64  # Open at once for one bot.

_SHARED = f"""
local ABSENT, KEPT, KEPT_BRIEFLY = {ABSENT_SECONDS}, 600, 5
local time = redis.call('TIME')
local now = time[1] + time[2] / 1e6

local function key(bot, part) return string.format('{keys.exchange("%s", "%s")}', bot, part) end
local function call_key(bot, id) return key(bot, string.match(id, '^call_%x+')) end
local function presence(bot) return string.format('{keys.presence("%s")}', bot) end

local function push(list, item)
  redis.call('RPUSH', list, item)
  redis.call('EXPIRE', list, KEPT)
end

local function deliver(inbox, id, kind, handed_at, seconds, text)
  push(inbox, cjson.encode({{id, kind, tonumber(handed_at), tonumber(seconds), text}}))
end

-- Wakes as many of a bot's polls as it has calls waiting. The newest are the least likely to have gone stale.
local function wake_polls(bot)
  local waiting = redis.call('LLEN', key(bot, 'queue'))
  if waiting == 0 then return end
  for _, poll in ipairs(redis.call('ZREVRANGE', key(bot, 'open-polls'), 0, waiting - 1)) do
    local channel = '{keys.polls_channel("")}' .. string.match(poll, '^%S+')
    if redis.call('PUBLISH', channel, poll) == 0 then redis.call('ZREM', key(bot, 'open-polls'), poll) end
  end
end
"""

# Arguments: the worker's inbox, then for each call its bot, id and body, and how long a client may hold it.
POST = (
    _SHARED
    + """
local inbox, bots = ARGV[1], {}
for at = 2, #ARGV, 4 do
  local bot, id = ARGV[at], ARGV[at + 1]
  local call = call_key(bot, id)
  local state, handed_at, seconds = unpack(redis.call('HMGET', call, 'state', 'handed_at', 'seconds'))
  if state == 'late' then
    redis.call('HSET', call, 'id', id, 'state', 'answered')
    deliver(inbox, id, 'late', handed_at, seconds, '')
  else
    redis.call('HSET', call, 'id', id, 'state', 'waiting', 'inbox', inbox)
    redis.call('HSET', call, 'body', ARGV[at + 2], 'in_hand', ARGV[at + 3])
    push(key(bot, 'queue'), id)
    bots[bot] = true
  end
  redis.call('EXPIRE', call, KEPT_BRIEFLY)
end
for bot in pairs(bots) do wake_polls(bot) end
"""
)

# Arguments: a call's bot and id. A waiting call lasts only while it is reviewed, so a dead worker's expire.
REVIEW = (
    _SHARED
    + f"""
local bot, id = ARGV[1], ARGV[2]
local call = redis.call('HMGET', call_key(bot, id), 'id', 'state', 'handed_at', 'ignored')
if call[1] ~= id then return false end
if call[2] == 'waiting' then redis.call('EXPIRE', call_key(bot, id), KEPT_BRIEFLY) end
wake_polls(bot)
local polls = redis.call('HMGET', presence(bot), 'polled_until', 'poll_began_at')
local api = redis.call('HMGET', '{keys.POLLS_HEALTH}', 'beat_at', 'stalled_at')
return cjson.encode({{now, call[2], call[3], call[4], polls[1], polls[2], api[1], api[2]}})
"""
)

# Arguments: a poll as JSON. Returns its state, and then the id and the body of each call that it takes.
POLL = (
    _SHARED
    + f"""
local poll = cjson.decode(ARGV[1])
local bot = poll.bot
local queue, open, in_hand = key(bot, 'queue'), key(bot, 'open-polls'), key(bot, 'in-hand')

local function hand_in(answer)
  local call = call_key(bot, answer.id)
  local id, state, inbox, handed_at = unpack(redis.call('HMGET', call, 'id', 'state', 'inbox', 'handed_at'))
  if id ~= answer.id then return end
  if state == 'handed' then
    if answer.kind == 'away' then redis.call('HSET', presence(bot), 'handed_back', 1) end
    redis.call('HSET', call, 'state', 'answered', 'body', '', 'ignored', '')
    redis.call('EXPIRE', call, KEPT_BRIEFLY)
    redis.call('ZREM', in_hand, id)
    deliver(inbox, id, answer.kind, handed_at, now - handed_at, answer.text)
  elseif state == 'lost' and answer.kind ~= 'away' then
    redis.call('HSET', call, 'state', 'late', 'seconds', now - handed_at)
  end
end

-- A client may work through each poll's calls one by one, so its polls share them.
local function hand_out(result, others)
  local share = math.ceil(redis.call('LLEN', queue) / (others + 1))
  while share > 0 do
    local id = redis.call('LPOP', queue)
    if not id then return end
    local call = call_key(bot, id)
    local its_id, state, body, seconds = unpack(redis.call('HMGET', call, 'id', 'state', 'body', 'in_hand'))
    if its_id == id and (state == 'waiting' or state == 'handed') then
      if state == 'waiting' then redis.call('HSET', call, 'state', 'handed', 'handed_at', now) end
      redis.call('EXPIRE', call, KEPT)
      redis.call('ZADD', in_hand, now + seconds, id)
      redis.call('EXPIRE', in_hand, KEPT)
      table.insert(result, id)
      table.insert(result, body)
      share = share - 1
    end
  end
end

-- The bot counts as there while it has a poll open or a call in hand.
local function note_presence()
  local busy_until = now
  for _, sorted in ipairs({{open, in_hand}}) do
    redis.call('ZREMRANGEBYSCORE', sorted, 0, now - ABSENT)
    busy_until = math.max(busy_until, redis.call('ZRANGE', sorted, -1, -1, 'WITHSCORES')[2] or 0)
  end
  redis.call('HSET', presence(bot), 'seen_at', now, 'polled_until', busy_until + ABSENT)
  if not poll.first then return end
  redis.call('HSET', presence(bot), 'poll_began_at', now)
  -- A relay that hands its calls back polls all the same, so its bot has to answer a practice call.
  if redis.call('HGET', presence(bot), 'handed_back') ~= '1' then
    redis.call('SMOVE', '{keys.AWAITED}', '{keys.RETURNED}', bot)
  end
end

redis.call('ZREM', open, poll.name)
local record = redis.call('HGET', '{keys.BOTS}', bot)
if not record then return {{'deleted'}} end
if (redis.call('HGET', '{keys.OWNERS}', poll.owner) or '') ~= poll.token then return {{'unidentified'}} end
if poll.version ~= '' and poll.version ~= (cjson.decode(record).version or '{DEFAULT_VERSION}') then
  return {{'replaced'}}
end

for _, answer in ipairs(poll.answers) do hand_in(answer) end
local result, others = {{'over'}}, redis.call('ZCOUNT', open, now, '+inf')
if poll.takes then hand_out(result, others) end
if poll.takes and #result == 1 and poll.wait > 0 then
  if others >= {MOST_POLLS} then return {{'crowded'}} end
  redis.call('ZADD', open, now + poll.wait, poll.name)
  redis.call('EXPIRE', open, KEPT)
  result[1] = 'open'
end
wake_polls(bot)
note_presence()
return result
"""
)

# Arguments: whether the API process has just stalled, and whether it has polls. One without polls beats only
# to take over from another, which may be dead.
BEAT = f"""
local health, time = '{keys.POLLS_HEALTH}', redis.call('TIME')
local now = time[1] + time[2] / 1e6
if ARGV[2] == '0' and redis.call('EXISTS', health) == 0 then return 0 end
redis.call('HSET', health, 'beat_at', now)
if ARGV[1] == '1' then redis.call('HSET', health, 'stalled_at', now) end
redis.call('EXPIRE', health, 300)
return 1
"""
