"""The published site. `public.py` decides what may be seen; the rest sees nothing else."""
