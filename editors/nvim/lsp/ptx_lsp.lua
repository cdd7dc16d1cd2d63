-- In C, C++ and CUDA files the server answers only inside asm statements, so it can run beside clangd.
---@type vim.lsp.Config
return {
  cmd = { 'ptx-lsp' },
  filetypes = { 'ptx', 'cuda', 'cpp', 'c' },
  root_markers = { 'ptx-lsp.toml', '.git' },
}
