-- In C, C++ and CUDA files the server answers only inside asm statements, so it can run beside clangd.
---@type vim.lsp.Config
return {
  cmd = { 'ptx-lsp' },
  filetypes = { 'ptx', 'cuda', 'cpp', 'c' },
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
