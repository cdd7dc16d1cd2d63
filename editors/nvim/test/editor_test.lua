-- Drives a real Neovim, set up as docs/editors.md says. With ptx-lsp on PATH:
--   nvim --clean --headless -n -l editors/nvim/test/editor_test.lua

local nvim_folder = vim.fs.dirname(vim.fs.dirname(vim.fs.abspath(arg[0])))
local fixtures = vim.fs.joinpath(nvim_folder, '../../testdata/editors')
local patience_ms = 30000

vim.opt.runtimepath:append(nvim_folder)
vim.lsp.enable('ptx_lsp')
vim.filetype.add({ extension = { cl = 'opencl' } })
vim.fn.chdir(fixtures)

---@param what string
---@param condition fun(): boolean
local function wait_for(what, condition)
  assert(vim.wait(patience_ms, condition), 'gave up waiting for ' .. what)
end

---@param name string
---@return vim.lsp.Client
local function open(name)
  vim.cmd.edit({ vim.fn.fnameescape(vim.fs.abspath(name)), bang = true })
  wait_for('the server to attach to ' .. name, function()
    return #vim.lsp.get_clients({ bufnr = 0 }) == 1
  end)
  return vim.lsp.get_clients({ bufnr = 0 })[1]
end

---Puts the cursor on the first character of text.
---@param text string
local function go_to(text)
  vim.cmd.normal('gg')
  assert(vim.fn.search([[\V]] .. text, 'c') > 0, text .. ' is not in the buffer')
end

---@param keys string
local function press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'x', false)
end

---@return vim.Diagnostic[]
local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

local function misspell_and_fix()
  go_to('global.f32')
  press('lx')
  wait_for('an error', function()
    return #errors() == 1
  end)
  local found = errors()[1]
  local underlined = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]
  assert(underlined == '.gobal', 'underlined ' .. underlined)

  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.kind == 'quickfix' and action.title:find('.global', 1, true) ~= nil
    end,
  })
  wait_for('the fix', function()
    return #errors() == 0 and vim.api.nvim_get_current_line():find('ld.global.f32', 1, true) ~= nil
  end)
end

---@param text string
---@param expected string
local function hover(text, expected)
  go_to(text)
  vim.lsp.buf.hover()
  wait_for('a hover on ' .. text, function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  local window = vim.b.lsp_floating_preview
  local shown = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true), '\n')
  assert(shown:find(expected, 1, true), 'the hover says ' .. shown)
  vim.api.nvim_win_close(window, true)
end

---@param client vim.lsp.Client
local function complete(client)
  go_to('global.f32')
  press('ll')
  local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local result = client:request_sync('textDocument/completion', position, patience_ms, 0).result
  local offered = vim.iter(result.items or result):any(function(item)
    return item.label:match('^%.?global$') ~= nil
  end)
  assert(offered, 'global is not among ' .. vim.inspect(result))
end

---@param use string
---@param declaration string
local function jump(use, declaration)
  go_to(use)
  vim.lsp.buf.definition()
  wait_for('a jump to ' .. declaration, function()
    return vim.api.nvim_get_current_line():find(declaration, 1, true) ~= nil
  end)
end

local client = open('scale.ptx')
misspell_and_fix()
hover('sm_90', 'Hopper')
complete(client)
jump('DONE;', 'DONE:')
go_to('ret;')
press('0d^')
vim.lsp.buf.format({ timeout_ms = patience_ms })
assert(vim.api.nvim_get_current_line():match('^%s+ret;$'), 'formatting did not indent the line')

open('ring.ptx')
go_to('128;')
press('llr9')
wait_for('a hang', function()
  local found = vim.diagnostic.get(0)[1]
  return found ~= nil and found.message:find('lacks 1 of 129 arrivals', 1, true) ~= nil
end)
hover('mbarrier.try_wait', 'Warps 0 to 3 arrive at line 67 (128 threads)')
hover('at];', 'stages + 4 × tid.x')

local copy = vim.fn.tempname() .. ' $x.ptx'
vim.fn.writefile(vim.fn.readfile(vim.fs.joinpath(fixtures, '../../examples/hang.ptx')), copy)
open(copy)
vim.lsp.codelens.enable(true)
go_to('ptx-lsp: launch')
wait_for('the lenses', function()
  return #vim.lsp.codelens.get({ bufnr = 0 }) == 3
end)
vim.lsp.codelens.run()
wait_for('a run in a terminal', function()
  return vim.bo.buftype == 'terminal' and vim.fn.search('1 fault', 'nw') > 0
end)
vim.cmd.bdelete({ bang = true })

for _, host in ipairs({
  { file = 'load.cu', operand = '%1]', binding = '"l"(address)' },
  { file = 'load.cl', operand = '%1]', binding = '"l"(address)' },
  { file = 'load.py', operand = '$1];"', binding = '[address],' },
  { file = 'load.rs', operand = '1}]', binding = 'in(reg64) address' },
}) do
  client = open(host.file)
  misspell_and_fix()
  hover(host.operand, 'address')
  complete(client)
  jump(host.operand, host.binding)
  assert(not client:supports_method('textDocument/formatting', 0), 'the server offers to format ' .. host.file)
end

client:stop()
print('Neovim: all steps passed\n')
