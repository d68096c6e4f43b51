-- Takes the pid of a terminal's first process, and whether to select its buffer.
-- Returns one of the answers in neovim.go, and the current window before and after.
local pid, selecting = ...
local api = vim.api
local before = api.nvim_get_current_win()

local function reply(answer)
  return string.format('%d %d %d', answer, before, api.nvim_get_current_win())
end

local buffer
for _, each in ipairs(api.nvim_list_bufs()) do
  local has, its = pcall(api.nvim_buf_get_var, each, 'terminal_job_pid')
  if has and its == pid then
    buffer = each
  end
end
if not buffer then
  return reply(1)
end

if selecting then
  if api.nvim_get_current_buf() ~= buffer then
    local window = vim.fn.win_findbuf(buffer)[1]
    if window then
      api.nvim_set_current_win(window)
    else
      vim.cmd('tab sbuffer ' .. buffer)
    end
  end
  -- Insert mode has to end before terminal mode can begin.
  if api.nvim_get_mode().mode:find('^[iR]') then
    vim.cmd('stopinsert')
  else
    vim.cmd('startinsert')
  end
end
if api.nvim_get_current_buf() ~= buffer then
  return reply(2)
end

-- A notice in a corner hides nothing that matters, so only the middle counts.
local top, left = unpack(api.nvim_win_get_position(0))
local row, column = top + api.nvim_win_get_height(0) / 2, left + api.nvim_win_get_width(0) / 2
local layer = api.nvim_win_get_config(0).zindex or 0
for _, window in ipairs(api.nvim_tabpage_list_wins(0)) do
  local config = api.nvim_win_get_config(window)
  local y, x = unpack(api.nvim_win_get_position(window))
  if (config.zindex or 0) > layer and not config.hide
      and y <= row and row < y + api.nvim_win_get_height(window)
      and x <= column and column < x + api.nvim_win_get_width(window) then
    return reply(3)
  end
end
return reply(api.nvim_get_mode().mode == 't' and 0 or 4)
