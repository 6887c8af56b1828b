"""Every constant of `auto`, in one frozen table for each part. Benchmarks vary them; users need not."""

from dataclasses import dataclass

from samea.search.explore import sampling as global_sampling
from samea.search.explore.evolution import EvolutionTuning
from samea.search.explore.hopping import HoppingTuning
from samea.search.explore.niches import NicheTuning
from samea.search.explore.opening import OpeningTuning
from samea.search.explore.population import PopulationTuning
from samea.search.fronts.breeding import BreedingTuning
from samea.search.fronts.ends import EndTuning
from samea.search.fronts.frontier import FrontierTuning
from samea.search.fronts.gain import GainTuning
from samea.search.fronts.pushing import PushingTuning
from samea.search.local.bfgs import BfgsTuning
from samea.search.local.centre import NoiseTuning
from samea.search.local.coordinate import CoordinateTuning
from samea.search.local.descent import DescentTuning
from samea.search.local.discrete import DiscreteTuning
from samea.search.local.region_tuning import RegionTuning
from samea.search.local.repeats import RepeatTuning
from samea.search.modelling import outputs as output_models
from samea.search.modelling.neighbors import NeighborTuning
from samea.search.modelling.rivals import RivalTuning
from samea.search.portfolio import PortfolioTuning
from samea.search.race import RaceTuning
from samea.surrogates.trend import TrendTuning


@dataclass(frozen=True)
class Tuning:
    portfolio: PortfolioTuning = PortfolioTuning()
    race: RaceTuning = RaceTuning()

    opening: OpeningTuning = OpeningTuning()
    niches: NicheTuning = NicheTuning()
    sampling: global_sampling.SamplingTuning = global_sampling.SamplingTuning()
    noisy_sampling: global_sampling.SamplingTuning = global_sampling.NOISY
    evolution: EvolutionTuning = EvolutionTuning()
    population: PopulationTuning = PopulationTuning()
    hopping: HoppingTuning = HoppingTuning()

    descent: DescentTuning = DescentTuning()
    region: RegionTuning = RegionTuning()
    noise: NoiseTuning = NoiseTuning()
    repeats: RepeatTuning = RepeatTuning()
    coordinate: CoordinateTuning = CoordinateTuning()
    discrete: DiscreteTuning = DiscreteTuning()
    bfgs: BfgsTuning = BfgsTuning()

    neighbors: NeighborTuning = NeighborTuning()
    trend: TrendTuning = TrendTuning()
    outputs: output_models.OutputTuning = output_models.OutputTuning()
    noisy_outputs: output_models.OutputTuning = output_models.NOISY
    rivals: RivalTuning = RivalTuning()

    front_opening: OpeningTuning = OpeningTuning(most_discrete=-1)
    """Always a Latin hypercube, since a survey would follow one objective."""
    frontier: FrontierTuning = FrontierTuning()
    gain: GainTuning = GainTuning()
    pushing: PushingTuning = PushingTuning()
    ends: EndTuning = EndTuning()
    breeding: BreedingTuning = BreedingTuning()
