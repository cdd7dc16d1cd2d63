-- In another language the server answers only inside PTX, so it can run beside that language's own.
---@type vim.lsp.Config
return {
  cmd = { 'ptx-lsp' },
  filetypes = { 'ptx', 'cuda', 'cpp', 'c', 'opencl', 'python', 'rust' },
  root_markers = { 'ptx-lsp.toml', '.git' },
  capabilities = { experimental = { commands = { commands = { 'ptx.runKernel' } } } },
  commands = {
    ['ptx.runKernel'] = function(command)
      local uri, kernel, flags = unpack(command.arguments)
      vim.cmd.update()
      vim.cmd.new()
      local words = vim.iter({ 'ptx-lsp', 'run', flags, '--', vim.uri_to_fname(uri), kernel }):flatten():totable()
      vim.fn.jobstart(words, { term = true })
    end,
  },
}
