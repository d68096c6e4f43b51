-- Takes the id of a window, and goes to it.
local window = ...
if not vim.api.nvim_win_is_valid(window) then
  return 'closed'
end
vim.api.nvim_set_current_win(window)
if vim.bo.buftype ~= 'terminal' then
  vim.cmd('stopinsert')
end
return 'there'
