"""The experiments of Jimenez and Landgrebe (1994, 1998), which write their results into docs/."""
