;;; ptx-mode.el --- Major mode for NVIDIA PTX  -*- lexical-binding: t -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "28.1") (eglot "1.9"))
;; Keywords: languages

;;; Commentary:

;; Comments, colours and indentation for PTX.  With Eglot, the rest comes from ptx-lsp.

;;; Code:

(require 'eglot)

(defconst ptx--label "\\([[:alnum:]_$%]+\\):")

(defvar ptx-mode-syntax-table
  (let ((table (make-syntax-table)))
    (mapc (lambda (char) (modify-syntax-entry char "." table)) "+-=<>&|")
    (mapc (lambda (char) (modify-syntax-entry char "_" table)) "_$%")
    (modify-syntax-entry ?/ ". 124b" table)
    (modify-syntax-entry ?* ". 23" table)
    (modify-syntax-entry ?\n "> b" table)
    table))

(defvar ptx-font-lock-keywords
  `((,(concat "^\\s-*" ptx--label) 1 font-lock-constant-face)
    ("\\.\\(?:pred\\|\\(?:[bsuf]\\|[bt]f\\)[0-9]+\\(?:x[24]\\)?\\)\\_>" . font-lock-type-face)
    ("^\\s-*\\(?:@\\S-+\\s-+\\)?\\([a-z][[:alnum:]_.:]*\\)\\(?:\\s-\\|;\\|$\\)" 1 font-lock-keyword-face keep)
    ("\\(?:^\\|[ \t(]\\)\\(\\.[[:alnum:]_:]+\\)" 1 font-lock-builtin-face)
    ("%[[:alnum:]_$]+" . font-lock-variable-name-face)))

(defun ptx-indent-line ()
  "Indent one step for each open bracket, and a label one step less."
  (let* ((start (save-excursion (back-to-indentation) (point)))
         (state (save-excursion (syntax-ppss start)))
         (outdent (save-excursion (goto-char start) (looking-at (concat "[})]\\|" ptx--label))))
         (column (* tab-width (max 0 (- (car state) (if outdent 1 0))))))
    (cond ((nth 4 state) 'noindent)
          ((<= (point) start) (indent-line-to column))
          (t (save-excursion (indent-line-to column))))))

(defun ptx--completion-at-point ()
  "Have Eglot complete the word at point as ptx-lsp delimits it.
Eglot takes a symbol for that word, and no syntax table can make
a symbol start at the last dot of an opcode."
  (let ((table (make-syntax-table ptx-mode-syntax-table))
        (start (save-excursion
                 (skip-chars-backward "[:alnum:]_$%:")
                 (when (eq (char-before) ?.)
                   (backward-char)
                   (when (looking-back "\\_<[0-9]+" (line-beginning-position))
                     (goto-char (match-beginning 0))))
                 (point))))
    (mapc (lambda (char) (modify-syntax-entry char "_" table)) ".:")
    (save-restriction
      (narrow-to-region start (point))
      (with-syntax-table table (eglot-completion-at-point)))))

(defun ptx--wrap-completion ()
  "Put our completion ahead of Eglot's own, while Eglot manages the buffer."
  (if (eglot-managed-p)
      (add-hook 'completion-at-point-functions #'ptx--completion-at-point -10 t)
    (remove-hook 'completion-at-point-functions #'ptx--completion-at-point t)))

;;;###autoload
(define-derived-mode ptx-mode prog-mode "PTX"
  "Major mode for NVIDIA PTX."
  (setq-local comment-start "// "
              comment-start-skip "\\(?://+\\|/\\*+\\)\\s-*"
              font-lock-defaults '(ptx-font-lock-keywords)
              indent-line-function #'ptx-indent-line
              electric-indent-chars (append "}):" electric-indent-chars))
  (add-hook 'eglot-managed-mode-hook #'ptx--wrap-completion nil t))

;;;###autoload
(add-to-list 'auto-mode-alist '("\\.ptx\\'" . ptx-mode))

(add-to-list 'eglot-server-programs '(ptx-mode "ptx-lsp"))

(provide 'ptx-mode)
;;; ptx-mode.el ends here
