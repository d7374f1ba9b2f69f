"""The compiled Lasso solver. Estimators reach it through `batch.lasso_paths`."""
